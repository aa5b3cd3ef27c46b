// What is due, what is waiting, what is behind, and what was sent.
import { Badge, html, Named } from "./parts.js";
import { secondsBetween, shortStamp, span } from "./time.js";

export function Overview({ picture, nodes, choose }) {
  const ofKind = (kind) => nodes.filter((node) => node.kind === kind);
  const row = (node, rest) => html`<div key=${node.id} class="row"><${Named} node=${node} choose=${choose} />${rest}</div>`;
  const due = nodes.filter((node) => node.due).sort((a, b) => secondsBetween(b.due, a.due));
  const groups = {
    "Next due": due.map((node) => row(node, html`
      <span class="aside">in ${span(Math.ceil(secondsBetween(picture.now, node.due)))}</span>
      <time>${shortStamp(node.due, picture)}</time>`)),
    "Pending rows": ofKind("STREAM").sort((a, b) => b.pending - a.pending).map((node) => row(node, html`<${Badge} state=${node.state} />`)),
    "Lag against target": ofKind("DYNAMIC TABLE").map((node) => row(node, html`<${Lag} node=${node} />`)),
    Outbox: picture.outbox.map((message) => html`<${Message} key=${JSON.stringify(message)} message=${message} picture=${picture} />`),
  };
  const filled = Object.entries(groups).filter(([, rows]) => rows.length);
  return html`
    <aside id="side" tabindex="-1" aria-label="Overview">
      <header><h2>Overview</h2><span class="aside">Choose a node or a run for its details</span></header>
      <div class="scroll padded">
        ${filled.map(([title, rows]) => html`<section key=${title} aria-label=${title}><h3>${title}</h3><div class="rows">${rows}</div></section>`)}
        ${filled.length === 0 && html`<p class="nothing">Due times, pending rows, lags and sent messages appear here.</p>`}
      </div>
    </aside>`;
}

function Lag({ node: { lag, target_lag: target, facts, state } }) {
  if (lag === null) return html`<${Badge} state=${state} />`;
  return html`
    <span class="aside">${span(Math.floor(lag))} ${target ? `of ${span(target)}` : `(${facts["Target lag"]?.toLowerCase() ?? "no target"})`}</span>
    ${target && html`<span class="gauge ${state.tone}"><span style=${{ width: `${Math.min(100, (100 * lag) / target)}%` }} /></span>`}`;
}

const Message = ({ message: { sent_at, integration, recipients, subject, body }, picture }) => html`
  <details>
    <summary class="row">
      <span class="subject">${subject ?? integration}</span><span class="aside">${recipients}</span>
      <time>${shortStamp(sent_at, picture)}</time>
    </summary>
    <pre>${body}</pre>
  </details>`;
