// What every pane is made of. A value in an `html` template becomes a text node or a property, never markup.
import htm from "./htm-3.1.1.js";
import { h } from "./preact-10.29.8.js";

export { Component, createRef, render } from "./preact-10.29.8.js";
export const html = htm.bind(h);

const CIRCLE = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";
const SHAPES = {
  STAGE: "M2 4.5v8h12v-7H8L6.5 3.5H2z",
  "GIT REPOSITORY": "M5 2v12M5 10.5q0-2.5 3-2.5t3-4M3.5 2h3M3.5 14h3M9.5 4h3",
  PIPE: "M2 3v5M14 8v5M2 4h7v5h5M2 7h4v5h8",
  TABLE: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  "EXTERNAL TABLE": "M13.5 8.5V13h-11V3H8M2.5 6.5H7M6.5 6.5V13M9 7l5-5M10.5 2H14v3.5",
  VIEW: "M1.5 8Q8-.5 14.5 8Q8 16.5 1.5 8M8 6.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3",
  STREAM: "M2 5.5q1.5-2 3 0t3 0t3 0t3 0M2 10.5q1.5-2 3 0t3 0t3 0t3 0",
  TASK: `${CIRCLE}M6.8 5.8v4.4L10.3 8z`,
  ALERT: "M2.5 11.5h11L12 9.5v-3a4 4 0 0 0-8 0v3zM6.5 13.8h3",
  "DATA METRIC": "M2 12a6 6 0 1 1 12 0zM8 10l2.5-3.5",
  "DYNAMIC TABLE": "M9 1.5L3.5 9H8l-1 5.5L12.5 7H8z",
  good: "M3.5 8.5l3 3l6-7",
  bad: "M4 4l8 8M12 4l-8 8",
  busy: "M8 2.5A5.5 5.5 0 1 1 2.5 8",
  warning: "M8 3v6M8 12.5v.1",
  quiet: "M4.5 8h7",
};

export const Icon = ({ of }) => html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${SHAPES[of]} /></svg>`;

export const Badge = ({ state: { words, tone } }) =>
  html`<span class="badge ${tone}">${tone !== "quiet" && html`<${Icon} of=${tone} />`}${words}</span>`;

export const kindOf = (node) => node.kind[0] + node.kind.slice(1).toLowerCase();

export const Label = ({ node: { name, qualifier } }) => html`${qualifier && html`<span class="qualifier">${qualifier}.</span>`}${name}`;

export const Named = ({ node, choose }) => html`
  <button class="named" title="${kindOf(node)} ${node.place}.${node.name}" onClick=${() => choose(node.id)}>
    <${Icon} of=${node.kind} /><span><${Label} node=${node} /></span>
  </button>`;

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}
