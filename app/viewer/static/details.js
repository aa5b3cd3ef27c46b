// One node, or one of its runs.
import { Badge, html, Icon, kindOf, Label, Named } from "./parts.js";
import { endOf, secondsBetween, shortStamp, span, stamp } from "./time.js";

const RUNS_LISTED = 50;

export function Details({ picture, node, runId, choose }) {
  const runs = picture.runs.filter((run) => run.node === node.id);
  const run = runs.find(({ id }) => id === runId);
  const { state, message } = run ?? node;
  const sql = run?.sql ?? node.sql;
  return html`
    <aside id="side" class="details" tabindex="-1" aria-label="Details">
      <header>
        <h2 class="title"><${Icon} of=${node.kind} /><span><${Label} node=${node} /></span></h2>
        <${Badge} state=${state} />
        <span class="spacer" />
        ${run && html`<button class="plain" onClick=${() => choose(node.id)}>All runs</button>`}
        <button class="plain" aria-label="Close" title="Close (Esc)" onClick=${() => choose(null)}><${Icon} of="bad" /></button>
      </header>
      <div class="scroll padded" key=${run?.id ?? node.id} tabindex="0">
        ${message && html`<p class="message ${state.tone}">${message}</p>`}
        <${Facts} facts=${run ? factsOfRun(run, picture) : factsOfNode(node, picture, choose)} />
        ${sql && html`<pre>${sql}</pre>`}
        ${!run && runs.length > 0 && html`
          <h3>Recent runs</h3>
          ${runs.slice(0, RUNS_LISTED).map((each) => html`
            <button key=${each.id} class="row" onClick=${() => choose(node.id, each.id)}>
              <time>${shortStamp(each.start, picture)}</time><${Badge} state=${each.state} />
              <span class="aside">${each.message ?? each.facts.File ?? took(each, picture)}</span>
            </button>`)}`}
      </div>
    </aside>`;
}

const Facts = ({ facts }) => html`
  <dl>${Object.entries(facts).map(([name, value]) => value !== null && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

/** On a frozen clock, work takes no time. */
function took(run, { now }) {
  const seconds = secondsBetween(run.start, endOf(run, now));
  return seconds > 0 ? span(seconds) : null;
}

const factsOfRun = (run, picture) => ({ Started: stamp(run.start, picture.zone), Took: took(run, picture), ...run.facts });

function factsOfNode(node, { nodes, edges, zone }, choose) {
  const neighbours = (near, far) => {
    const ids = new Set(edges.filter((edge) => edge[near] === node.id).map((edge) => edge[far]));
    return ids.size ? nodes.filter(({ id }) => ids.has(id)).map((each) => html`<${Named} node=${each} choose=${choose} />`) : null;
  };
  return {
    [kindOf(node)]: `${node.place}.${node.name}`,
    ...(node.lag === null ? {} : { "Current lag": span(Math.floor(node.lag)) }),
    ...node.facts,
    ...Object.fromEntries(Object.entries(node.times).map(([name, instant]) => [name, instant && stamp(instant, zone)])),
    Upstream: neighbours("target", "source"),
    Downstream: neighbours("source", "target"),
  };
}
