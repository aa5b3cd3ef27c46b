// Dagre lays out each pipeline, and the pipelines are set side by side in rows.
import { graphlib, layout } from "./dagre-3.1.5.js";
import { groupBy } from "./parts.js";

export const NODE = { width: 164, height: 66 };
const GAP = 36;
const ASPECT = 3.6;

/** Where each node's corner goes, and the path of each arrow. */
export function arrange(nodes, edges) {
  const arrows = arrowsOf(edges);
  const whole = new graphlib.Graph();
  nodes.forEach(({ id }) => whole.setNode(id));
  arrows.forEach(({ source, target }) => whole.setEdge(source, target));
  const components = graphlib.alg.components(whole);
  const componentOf = new Map(components.flatMap((ids) => ids.map((id) => [id, ids])));
  const within = groupBy(arrows, ({ source }) => componentOf.get(source));
  const pipelines = components.map((ids) => layOut(ids, within.get(ids) ?? []));
  return inRows(pipelines.sort((one, other) => other.nodeCount() - one.nodeCount()));
}

/** One arrow for each pair. A task that reads and writes a table points only at it. */
function arrowsOf(edges) {
  const pairs = groupBy(edges, ({ source, target }) => JSON.stringify([source, target]));
  return [...pairs.values()]
    .map((same) => ({ ...same[0], carriesData: same.some(({ link }) => ["READ", "WRITE", "TRACK"].includes(link)) }))
    .filter(({ source, target, link }) => source !== target && !(link === "READ" && pairs.has(JSON.stringify([target, source]))));
}

function layOut(ids, arrows) {
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 22, ranksep: 38, edgesep: 14 });
  ids.sort().forEach((id) => graph.setNode(id, { ...NODE }));
  arrows.forEach((arrow) => graph.setEdge(arrow.source, arrow.target, { ...arrow, weight: arrow.carriesData ? 2 : 1 }));
  layout(graph);
  return graph;
}

function inRows(pipelines) {
  const sizes = pipelines.map((graph) => graph.graph());
  const area = sizes.reduce((sum, { width, height }) => sum + (width + GAP) * (height + GAP), 0);
  const limit = Math.max(Math.sqrt(area * ASPECT), ...sizes.map(({ width }) => width));
  const plan = { places: new Map(), arrows: [], width: 0, height: 0 };
  let [left, top] = [0, 0];
  for (const graph of pipelines) {
    const { width, height } = graph.graph();
    if (left + width > limit) [left, top] = [0, plan.height + GAP];
    const moved = ({ x, y }) => ({ x: x + left, y: y + top });
    for (const id of graph.nodes()) {
      const { x, y } = moved(graph.node(id));
      plan.places.set(id, { x: x - NODE.width / 2, y: y - NODE.height / 2 });
    }
    for (const arrow of graph.edges().map((edge) => graph.edge(edge))) {
      const points = [graph.node(arrow.source), ...arrow.points.slice(1, -1), graph.node(arrow.target)];
      plan.arrows.push({ ...arrow, path: curve(points.map(moved)) });
    }
    plan.width = Math.max(plan.width, left + width);
    plan.height = Math.max(plan.height, top + height);
    left += width + GAP;
  }
  return plan;
}

/** From the side of one node to the side of the other, level across each rank that lies between. */
function curve(points) {
  const half = (Math.sign(points.at(-1).x - points[0].x) * NODE.width) / 2;
  const [first, ...rest] = points.filter((_, index) => index % 2 === 0); // the odd ones lie between ranks
  let [path, from] = [`M${first.x + half} ${first.y}`, first];
  for (const to of rest) {
    const middle = (from.x + to.x) / 2;
    path += `C${middle} ${from.y} ${middle} ${to.y} ${to.x - half - Math.sign(half) * 6} ${to.y}`;
    if (to !== rest.at(-1)) path += `H${to.x + half}`;
    from = to;
  }
  return path;
}
