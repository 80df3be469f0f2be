// A canvas that shows a part of the plane, with y up. Places are in the world, and widths in pixels.

export const COLORS = {
  ink: "#232a36",
  soft: "#5d6778",
  paper: "#fbfaf7",
  grid: "#ebe8e0",
  mark: "#d7263d",
  probe: "#12806a",
};

export const STYLES = {
  a: { fill: "#7db2e4a8", stroke: "#2a6db0", width: 2 },
  b: { fill: "#f7c27ca0", stroke: "#c9741a", width: 2 },
  scenery: { fill: "#c5cad3", stroke: "#5d6778", width: 1.5 },
};

/** How many pixels a finger may miss by. */
export const REACH = 20;

/** The least box around some points, with `padding` times its longer side added all round. */
export function boxAround(points, padding = 0) {
  const bound = (pick) => [0, 1].map((axis) => points.reduce((all, it) => pick(all, it[axis]), points[0][axis]));
  const [min, max] = [bound(Math.min), bound(Math.max)];
  // A box with no size to speak of, or none that its coordinates resolve, could not be looked at.
  const size = Math.max(max[0] - min[0], max[1] - min[1], 1e-9 * Math.hypot(...max));
  const room = padding * (size > 1e-100 ? size : 1);
  return { min: min.map((it) => it - room), max: max.map((it) => it + room) };
}

export const pointsOf = ({ rings, paths }) => [...rings, ...paths].flat();

export class View {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
  }

  /** Looks at the middle of a box, from near enough that it just fits. */
  fit({ min, max }) {
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.center = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
    this.scale = Math.min(this.width / (max[0] - min[0]), this.height / (max[1] - min[1]));
  }

  /** How far a line may be from its curve. */
  get tolerance() {
    return 0.2 / this.scale;
  }

  toScreen([x, y]) {
    return [this.width / 2 + (x - this.center[0]) * this.scale, this.height / 2 - (y - this.center[1]) * this.scale];
  }

  toWorld([x, y]) {
    return [this.center[0] + (x - this.width / 2) / this.scale, this.center[1] - (y - this.height / 2) / this.scale];
  }

  /** The place that is some pixels from another, along a unit direction. */
  beside([x, y], [right, up], pixels) {
    return [x + (right * pixels) / this.scale, y + (up * pixels) / this.scale];
  }

  /** Whether a finger at one place could be meant for the other. */
  isNear([x, y], place) {
    return Math.hypot(x - place[0], y - place[1]) * this.scale < REACH;
  }

  /**
   * Calls `down`, `move`, `hover` and `leave` with the place of the pointer, kept on the canvas.
   * A finger that lands where `grabs` is false scrolls the page, and calls `down` only for a tap.
   */
  onPointer({ down, move, hover, leave, grabs = () => true }) {
    const { canvas } = this;
    const within = (value, most) => Math.min(Math.max(value, 0), most);
    const place = (event) => this.toWorld([within(event.offsetX, this.width), within(event.offsetY, this.height)]);
    let isScrolling = false;
    canvas.onpointerdown = (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      isScrolling = event.pointerType !== "mouse" && !grabs(place(event));
      if (isScrolling) return;
      canvas.setPointerCapture(event.pointerId);
      down(place(event));
    };
    canvas.addEventListener("touchstart", (event) => isScrolling || event.preventDefault(), { passive: false });
    canvas.onclick = (event) => isScrolling && down(place(event));
    canvas.onpointermove = (event) => {
      if (event.isPrimary) (canvas.hasPointerCapture(event.pointerId) && !isScrolling ? move : hover)?.(place(event));
    };
    canvas.onpointerleave = () => leave?.();
  }

  clear() {
    const { canvas, context } = this;
    const [width, height] = [this.width, this.height].map((it) => Math.round(it * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    context.lineCap = context.lineJoin = "round";
  }

  /** Lines at the multiples of a power of ten. */
  grid() {
    const spacing = 10 ** Math.ceil(Math.log10(14 / this.scale));
    const [left, top] = this.toWorld([0, 0]);
    const [right, bottom] = this.toWorld([this.width, this.height]);
    const multiples = (from, pixels) =>
      Array.from({ length: pixels / this.scale / spacing + 1 }, (_, index) => (Math.ceil(from / spacing) + index) * spacing);
    const upright = multiples(left, this.width).map((x) => [[x, bottom], [x, top]]);
    const level = multiples(bottom, this.height).map((y) => [[left, y], [right, y]]);
    this.lines([...upright, ...level], { stroke: COLORS.grid, width: 1 });
  }

  /** Draws a `Picture` of `src/picture.rs`. */
  picture({ rings, paths }, style) {
    this.#paint(this.#trace(rings, { isClosed: true }), style);
    this.lines(paths, { ...style, width: 2 * style.width });
    for (const [start, end, ...more] of paths) {
      if (!more.length && start[0] === end[0] && start[1] === end[1]) this.dot(start, { fill: style.stroke }, 5);
    }
  }

  lines(lists, style) {
    this.#paint(this.#trace(lists, { isClosed: false }), { ...style, fill: null });
  }

  dot(place, style, radius = 4) {
    const path = new Path2D();
    path.arc(...this.toScreen(place), radius, 0, 2 * Math.PI);
    this.#paint(path, style);
  }

  arrow(from, to, color) {
    const angle = Math.atan2(from[1] - to[1], from[0] - to[0]);
    const size = Math.min(9, Math.hypot(from[0] - to[0], from[1] - to[1]) * this.scale);
    const barb = (turn) => this.beside(to, [Math.cos(angle + turn), Math.sin(angle + turn)], size);
    this.lines([[from, to], [barb(0.45), to, barb(-0.45)]], { stroke: color, width: 2 });
  }

  label(place, text, color, size = 13) {
    const { context } = this;
    context.font = `600 ${size}px Inter, system-ui, sans-serif`;
    Object.assign(context, { textAlign: "center", textBaseline: "middle", fillStyle: color });
    context.fillText(text, ...this.toScreen(place));
  }

  #trace(lists, { isClosed }) {
    const path = new Path2D();
    for (const list of lists) {
      list.forEach((place, index) => (index ? path.lineTo(...this.toScreen(place)) : path.moveTo(...this.toScreen(place))));
      if (isClosed) path.closePath();
    }
    return path;
  }

  #paint(path, { fill, stroke, width = 1, dash = [] }) {
    const { context } = this;
    if (fill) {
      context.fillStyle = fill;
      context.fill(path);
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: stroke, lineWidth: width });
      context.setLineDash(dash);
      context.stroke(path);
      context.setLineDash([]);
    }
  }
}
