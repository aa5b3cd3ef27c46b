// The page. It asks for a new picture while it is in sight, and draws all of it from that.
import { Details } from "./details.js";
import { Graph } from "./graph.js";
import { Overview } from "./overview.js";
import { Badge, Component, createRef, html, render } from "./parts.js";
import { stamp } from "./time.js";
import { reachOf, Timeline } from "./timeline.js";

const PAUSE_MS = 1000;
const PAUSE_PER_MS_WAITED = 4; // a large pipeline is asked about less often
const OVERDUE_MS = 3000;
const SIGNED_OUT = "Not signed in";
const FIRST_TASK = `CREATE TABLE ticks (seen TIMESTAMP_LTZ);
CREATE TASK tick SCHEDULE = '10 seconds' AS
  INSERT INTO ticks SELECT CURRENT_TIMESTAMP();
ALTER TASK tick RESUME;`;

class App extends Component {
  state = { picture: null, trouble: null, filter: "", chosen: null, chosenRun: null, reachName: "Auto" };
  search = createRef();
  reach = 60e3;

  componentDidMount() {
    document.addEventListener("keydown", this.onKeyDown);
    this.poll();
  }

  /** Until the password is refused, since each request would make the browser ask for it again. */
  poll = async () => {
    for (let tookBefore = 0; ; ) {
      while (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
      const start = performance.now();
      const overdue = setTimeout(() => this.setState({ trouble: "Waiting for the server" }), OVERDUE_MS);
      const answer = await fetchPicture(this.state.chosen, this.reach);
      clearTimeout(overdue);
      this.setState(answer);
      if (answer.trouble === SIGNED_OUT) return;
      const took = performance.now() - start;
      const usual = Math.min(took, tookBefore); // one slow answer was a stall, and not a large pipeline
      tookBefore = took;
      await new Promise((wake) => setTimeout(wake, Math.max(PAUSE_MS, PAUSE_PER_MS_WAITED * usual)));
    }
  };

  signIn = () => this.setState({ trouble: "Connecting" }, this.poll);

  componentDidUpdate() {
    if (this.focusedSide && document.activeElement === document.body) document.getElementById("side")?.focus();
    this.focusedSide = false;
  }

  choose = (chosen, chosenRun = null) => {
    this.focusedSide = Boolean(document.activeElement.closest("aside")); // its buttons are about to be replaced
    this.setState({ chosen, chosenRun });
  };

  /** One whose name is just what was typed comes first. */
  chooseFirstMatch() {
    const { picture, filter } = this.state;
    const matches = picture?.nodes.filter(matcher(filter)) ?? [];
    const first = matches.find(({ name }) => name.toLowerCase() === filter.trim().toLowerCase()) ?? matches[0];
    if (first) this.choose(first.id);
  }

  onKeyDown = (event) => {
    const isTyping = event.target === this.search.current;
    if (event.key === "Escape" && !isTyping) this.choose(null);
    if (event.key === "Enter" && isTyping) this.chooseFirstMatch();
    if (event.key === "/" && !isTyping) {
      event.preventDefault();
      this.search.current.select();
    }
  };

  render(_, { picture, trouble, filter }) {
    const failing = picture?.nodes.filter(({ state }) => state.tone === "bad").length;
    return html`
      <header class="bar">
        <h1><img src="icon.svg" alt="" />snowpond</h1>
        <input type="search" ref=${this.search} value=${filter} aria-label="Filter" spellcheck=${false}
               placeholder="Filter by name, kind or state  ( / )" onInput=${({ target }) => this.setState({ filter: target.value })} />
        <a class="skip" href="#runs">Skip to the runs</a><a class="skip" href="#side">Skip to the details</a>
        ${failing > 0 && html`
          <button aria-pressed=${filter === "failing"} onClick=${() => this.setState({ filter: filter === "failing" ? "" : "failing" })}>
            <${Badge} state=${{ words: `${failing} failing`, tone: "bad" }} />
          </button>`}
        <span class="spacer" />
        ${picture && html`
          <span class="clock">${picture.frozen ? "Frozen at" : "Clock"} <time>${stamp(picture.now, picture.zone)}</time> ${picture.zone}</span>`}
        <span role="status" class="connection ${trouble ? "bad" : "good"}">${trouble ?? (picture ? "Live" : "Connecting")}</span>
        ${trouble === SIGNED_OUT && html`<button class="plain" onClick=${this.signIn}>Sign in</button>`}
      </header>
      ${picture && (picture.nodes.length || picture.outbox.length ? this.renderPanes(this.state) : html`<${Welcome} />`)}`;
  }

  renderPanes({ picture, trouble, filter, chosen, chosenRun, reachName }) {
    const isMatch = matcher(filter);
    const nodes = picture.nodes.filter(isMatch);
    const node = picture.nodes.find(({ id }) => id === chosen);
    this.reach = reachOf(reachName, picture, nodes, chosen);
    const shared = { picture, chosen, choose: this.choose };
    return html`
      <main class=${trouble ? "outdated" : ""}>
        <${Graph} ...${shared} ...${withNeighbours(nodes, picture)} now=${picture.now} filter=${filter} isMatch=${isMatch} />
        <${Timeline} ...${shared} nodes=${nodes} chosenRun=${chosenRun} reach=${this.reach} reachName=${reachName}
                     setReach=${(name) => this.setState({ reachName: name })} />
        ${node ? html`<${Details} ...${shared} node=${node} runId=${chosenRun} />` : html`<${Overview} ...${shared} nodes=${nodes} />`}
      </main>`;
  }
}

const Welcome = () => html`
  <main class="welcome">
    <div>
      <h2>No pipeline yet</h2>
      <p>Connect with the <code>psql</code> command that the server printed, and try this:</p>
      <pre>${FIRST_TASK}</pre>
      <p>Tasks, alerts, streams, dynamic tables, stages and pipes appear here as you create them.
         To start from a script, run <code>snowpond serve --init pipeline.sql</code>.</p>
    </div>
  </main>`;

async function fetchPicture(chosen, reach) {
  const query = new URLSearchParams({ node: chosen ?? "", reach: Math.ceil(reach / 1000) });
  try {
    // By origin, since fetch refuses an address that has the password in it.
    const response = await fetch(`${location.origin}/picture?${query}`);
    if (response.status === 401) return { trouble: SIGNED_OUT };
    return response.ok ? { picture: await response.json(), trouble: null } : { trouble: await response.text() };
  } catch {
    return { trouble: "Disconnected, retrying" };
  }
}

/** Every word must be somewhere in the node's kind, full name or state. */
function matcher(filter) {
  const words = filter.toLowerCase().split(" ");
  return ({ id, state, suspended }) => {
    const text = [id, state.words, state.tone === "bad" ? "failing" : "", suspended ? "suspended" : ""].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

function withNeighbours(matches, { nodes, edges }) {
  const ids = new Set(matches.map(({ id }) => id));
  const touching = edges.filter(({ source, target }) => ids.has(source) || ids.has(target));
  touching.forEach(({ source, target }) => ids.add(source).add(target));
  return { nodes: nodes.filter(({ id }) => ids.has(id)), edges: touching };
}

render(html`<${App} />`, document.body);
