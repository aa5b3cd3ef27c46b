// Runs against the clock, in one lane for each task, alert, dynamic table or pipe.
import { groupBy, html, Icon, Named } from "./parts.js";
import { endOf, offsetAt, shortStamp, stamp } from "./time.js";

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
const REACHES = { Auto: null, "5 min": 5 * MINUTE, "1 h": HOUR, "1 d": DAY, "7 d": 7 * DAY };
const STEPS = [10e3, 30e3, MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY];
const AUTO_RUNS = 24;
const AHEAD = 0.12;
const MOST_MARKS = 80;
const GRAVITY = ["quiet", "good", "warning", "busy", "bad"];

export function Timeline({ picture, nodes, chosen, chosenRun, choose, reach, reachName, setReach }) {
  const now = Date.parse(picture.now);
  const runsOf = groupBy(picture.runs, (run) => run.node);
  const lanes = nodes.filter((node) => runsOf.has(node.id) || node.due);
  const [first, last] = [now - reach, now + reach * AHEAD];
  const percent = (instant) => (100 * (Math.max(new Date(instant), first) - first)) / (last - first);
  const at = (instant) => ({ left: `${percent(instant)}%` });
  const isInReach = (run) => new Date(endOf(run, now)) >= first;

  const mark = (node, run) => html`
    <button key=${run.id} class="mark ${run.state.tone}" tabindex="-1" aria-pressed=${run.id === chosenRun}
            style=${{ ...at(run.start), width: `${percent(endOf(run, now)) - percent(run.start)}%` }}
            title="${node.name}: ${run.state.words}, ${shortStamp(run.start, picture)}" onClick=${() => choose(node.id, run.id)}>
      ${run.state.tone !== "good" && html`<${Icon} of=${run.state.tone} />`}
    </button>`;

  return html`
    <section class="timeline" id="runs" tabindex="-1" aria-label="Runs">
      <header>
        <h2>Runs</h2>
        <div class="segments" role="group" aria-label="How far back">
          ${Object.keys(REACHES).map((name) => html`
            <button aria-pressed=${name === reachName} onClick=${() => setReach(name)}>${name}</button>`)}
        </div>
      </header>
      ${lanes.length === 0
        ? html`<p class="nothing">No runs to show. <code>EXECUTE TASK</code> starts one now, and <code>ALTER TASK … RESUME</code> starts a schedule.</p>`
        : html`
          <div class="scroll">
            <div class="lane axis">
              <span />
              <div class="track">
                ${ticks(first, now - reach * 0.07, picture.zone).map(({ instant, label }) => html`<span style=${at(instant)}>${label}</span>`)}
                <span class="now" style=${at(now)}>now</span>
              </div>
            </div>
            ${lanes.sort(failingFirst).map((node) => html`
              <div key=${node.id} class="lane ${node.id === chosen ? "chosen" : ""}">
                <${Named} node=${node} choose=${choose} />
                <div class="track">
                  <span class="future" style=${at(now)} />
                  ${thinned((runsOf.get(node.id) ?? []).filter(isInReach), reach / MOST_MARKS, chosenRun).map((run) => mark(node, run))}
                  ${node.due && Date.parse(node.due) < last && html`
                    <span class="mark due" style=${at(node.due)} title="Due at ${shortStamp(node.due, picture)}" />`}
                </div>
              </div>`)}
          </div>`}
    </section>`;
}

const byName = new Intl.Collator("en", { numeric: true }).compare;
const failingFirst = (a, b) => (b.state.tone === "bad") - (a.state.tone === "bad") || byName(a.id, b.id);

/** The gravest run of each step of time, oldest first. More marks than that would hide each other. */
function thinned(runs, step, chosenRun) {
  const gravity = (run) => (run.id === chosenRun ? GRAVITY.length : GRAVITY.indexOf(run.state.tone));
  const steps = groupBy(runs, (run) => Math.floor(Date.parse(run.start) / step));
  return [...steps.values()].map((same) => same.reduce((one, other) => (gravity(other) > gravity(one) ? other : one))).reverse();
}

/** How far back the timeline goes, in milliseconds. */
export function reachOf(reachName, picture, nodes, chosen) {
  const runsOf = groupBy(picture.runs, (run) => run.node);
  return REACHES[reachName] ?? autoReach(nodes.map(({ id }) => runsOf.get(id) ?? []), runsOf.get(chosen)?.[0], Date.parse(picture.now));
}

/** As far back as the latest runs of the busiest lane, and the last run of the chosen one. */
function autoReach(lanes, wanted, now) {
  const back = (run) => 1.04 * (now - Date.parse(run.start));
  const full = lanes.filter((runs) => runs.length >= AUTO_RUNS).map((runs) => back(runs[AUTO_RUNS - 1]));
  const all = lanes.filter((runs) => runs.length).map((runs) => back(runs.at(-1)));
  return Math.max(MINUTE, wanted ? back(wanted) : 0, full.length ? Math.min(...full) : Math.max(...all));
}

function ticks(first, last, zone) {
  const step = STEPS.find((each) => (last - first) / each <= 7) ?? STEPS.at(-1);
  const offset = offsetAt(last, zone);
  const shown = step >= DAY ? [5, 10] : [11, step >= MINUTE ? 16 : 19];
  const found = [];
  for (let instant = Math.ceil((first + offset) / step) * step - offset; instant < last; instant += step) {
    found.push({ instant, label: stamp(instant, zone).slice(...shown) });
  }
  return found;
}
