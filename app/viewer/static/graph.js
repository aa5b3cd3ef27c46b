// The lineage graph, which the mouse and the keyboard can pan and zoom.
import { arrange, NODE } from "./layout.js";
import { Badge, Component, createRef, html, Icon, kindOf, Label } from "./parts.js";
import { secondsBetween, span } from "./time.js";

const MARGIN = { side: 24, top: 52, bottom: 24 };
const ZOOMS = { least: 0.03, tiny: 0.45, legible: 0.8, most: 2 };
const PANS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Graph extends Component {
  frame = createRef();
  canvas = createRef();
  camera = { x: 0, y: 0, zoom: 1 };
  staysFitted = true;

  componentDidMount() {
    this.resizes = new ResizeObserver(() => this.staysFitted && this.open());
    this.resizes.observe(this.frame.current);
  }

  componentWillUnmount() {
    this.resizes.disconnect();
  }

  componentDidUpdate(before) {
    if (before.filter !== this.props.filter || (this.staysFitted && this.fitted !== this.plan)) this.open();
    if (before.chosen !== this.props.chosen) this.reveal(this.props.chosen);
  }

  /** Moving the camera renders nothing again, so it is smooth with any number of nodes. */
  aim({ x, y, zoom }) {
    this.camera = { x, y, zoom };
    this.staysFitted = false;
    this.canvas.current.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    this.canvas.current.classList.toggle("distant", zoom < ZOOMS.tiny);
  }

  fit() {
    const { clientWidth, clientHeight } = this.frame.current;
    const { width, height } = (this.fitted = this.plan);
    const room = { width: clientWidth - 2 * MARGIN.side, height: clientHeight - MARGIN.top - MARGIN.bottom };
    const zoom = clamp(Math.min(room.width / width, room.height / height), ZOOMS.least, 1);
    this.aim({ zoom, x: (clientWidth - width * zoom) / 2, y: MARGIN.top + (room.height - height * zoom) / 2 });
    this.staysFitted = true;
  }

  /** All of the graph, if it can be read that way. If not, a failure or else a first node. */
  open() {
    this.fit();
    if (this.camera.zoom >= ZOOMS.tiny) return;
    const matches = this.inOrder.map(({ node }) => node).filter(this.props.isMatch);
    this.reveal((matches.find(({ state }) => state.tone === "bad") ?? matches[0])?.id);
  }

  zoomBy(factor, aboutX = this.frame.current.clientWidth / 2, aboutY = this.frame.current.clientHeight / 2) {
    const { x, y, zoom } = this.camera;
    const ratio = clamp(zoom * factor, ZOOMS.least, ZOOMS.most) / zoom;
    this.aim({ zoom: zoom * ratio, x: aboutX - (aboutX - x) * ratio, y: aboutY - (aboutY - y) * ratio });
  }

  panBy(across, down) {
    this.aim({ ...this.camera, x: this.camera.x + across, y: this.camera.y + down });
  }

  /** Centres a node, if it is out of sight or too small to read. */
  reveal(id) {
    const place = this.plan.places.get(id);
    if (!place) return;
    const { clientWidth, clientHeight } = this.frame.current;
    const { x, y, zoom: present } = this.camera;
    const centre = { x: place.x + NODE.width / 2, y: place.y + NODE.height / 2 };
    const [left, top] = [x + centre.x * present, y + centre.y * present];
    if (present >= ZOOMS.tiny && left > 0 && left < clientWidth && top > 0 && top < clientHeight) return;
    const zoom = Math.max(present, ZOOMS.legible);
    this.aim({ zoom, x: clientWidth / 2 - centre.x * zoom, y: clientHeight / 2 - centre.y * zoom });
  }

  onWheel = (event) => {
    event.preventDefault();
    const { left, top } = this.frame.current.getBoundingClientRect();
    const speed = event.ctrlKey ? 0.01 : 0.002; // a pinch comes as small steps with the control key
    this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) * speed), event.clientX - left, event.clientY - top);
  };

  onPointerDown = (event) => {
    if (event.button !== 0 || event.target.closest("button")) return;
    this.frame.current.setPointerCapture(event.pointerId);
    this.pointer = event;
  };

  onPointerMove = (event) => {
    if (!this.frame.current.hasPointerCapture(event.pointerId)) return;
    this.panBy(event.clientX - this.pointer.clientX, event.clientY - this.pointer.clientY);
    this.pointer = event;
  };

  onKeyDown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in PANS) this.panBy(...PANS[event.key]);
    else if (event.key === "+" || event.key === "=") this.zoomBy(1.25);
    else if (event.key === "-") this.zoomBy(0.8);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  };

  render({ nodes, edges, now, chosen, choose, isMatch }) {
    const shape = JSON.stringify([nodes.map(({ id }) => id), edges]);
    if (shape !== this.shape) [this.shape, this.plan] = [shape, arrange(nodes, edges)];
    const { places, arrows, width, height } = this.plan;
    this.inOrder = nodes.map((node) => ({ node, ...places.get(node.id) })).sort((a, b) => a.x - b.x || a.y - b.y);
    return html`
      <section class="graph" aria-label="Lineage" tabindex="0" ref=${this.frame} onWheel=${this.onWheel}
               onPointerDown=${this.onPointerDown} onPointerMove=${this.onPointerMove} onKeyDown=${this.onKeyDown}>
        <div class="over">
          <h2>Lineage</h2>
          <span class="key">data</span><span class="key control">order or trigger</span>
          <div class="segments" role="group" aria-label="Zoom">
            <button aria-label="Zoom out" onClick=${() => this.zoomBy(0.8)}>−</button>
            <button aria-label="Zoom in" onClick=${() => this.zoomBy(1.25)}>+</button>
            <button onClick=${() => this.fit()}>Fit</button>
          </div>
        </div>
        ${nodes.length === 0 && html`<p class="nothing">Nothing matches the filter.</p>`}
        <div class="canvas" ref=${this.canvas}>
          <svg width=${width} height=${height} aria-hidden="true">
            <marker id="head" viewBox="0 0 8 8" refX="2" refY="4" markerWidth="8" markerHeight="8"
                    markerUnits="userSpaceOnUse" orient="auto"><path d="M0 .5L8 4L0 7.5z" /></marker>
            ${arrows.map(({ source, target, carriesData, path }) => html`
              <path d=${path} class="arrow ${carriesData ? "" : "control"} ${chosen === source || chosen === target ? "lit" : ""}" />`)}
          </svg>
          ${this.inOrder.map(({ node, x, y }) => html`
            <button key=${node.id} class="node ${node.state.tone}" data-faded=${!isMatch(node)} data-suspended=${node.suspended}
                    style=${{ left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
                    title="${node.place}.${node.name}" aria-pressed=${node.id === chosen} onClick=${() => choose(node.id)}
                    onFocus=${({ target }) => target.matches(":focus-visible") && this.reveal(node.id)}>
              <span class="kind"><${Icon} of=${node.kind} />${kindOf(node)}
                <span>${node.suspended && "suspended"}</span></span>
              <strong><${Label} node=${node} /></strong>
              <span class="foot"><${Badge} state=${node.state} /><span>${remark(node, now)}</span></span>
            </button>`)}
        </div>
      </section>`;
  }
}

function remark({ due, lag }, now) {
  const roughly = (seconds) => span(seconds).split(" ", 2).join(" ");
  if (due) return `in ${roughly(Math.ceil(secondsBetween(now, due)))}`;
  return lag === null ? "" : roughly(Math.floor(lag));
}
