// Thousands of bodies on ground that the pointer digs, with the time of each stage.

import { ask } from "./crate.js";
import { $, Ticker, attempt, element } from "./page.js";
import { COLORS, View, pointsOf } from "./view.js";

const STAGES = [
  { name: "update", label: "Broadphase and manifolds", className: "ours" },
  { name: "advance", label: "Poses and bounds", className: "ours" },
  { name: "solve", label: "The examples’ solver", className: "" },
  { name: "draw", label: "Issuing the drawing", className: "" },
];
/** The colours of the bodies, from the bottom up. */
const LAYERS = ["#8a6fc9", "#4a8fd0", "#4fb596", "#f0b04a", "#e9725f"];
const GROUND = { fill: "#d9cfbd", stroke: "#8a7b62", width: 1.5 };
/** The radius of the pointer's brush, as a fraction of the ground's width. */
const BRUSH = 0.028;
/** The weight of the latest frame in a running mean. */
const SMOOTHING = 0.05;

export class Pile {
  view = new View($("pile-world"));
  ticker = new Ticker();
  isPaused = false;
  pointer = null;

  constructor() {
    this.stages = STAGES.map(({ name, label, className }) => {
      const [output, bar] = [element("output", { id: `time-${name}`, ariaLive: "off" }), element("i")];
      $("stages").append(element("div", { className }, label, output, bar));
      return { name, output, bar };
    });
    const redrawing = (action) => (value) =>
      attempt(() => {
        action?.(value);
        // Otherwise the next frame shows it.
        if (this.isPaused) this.draw();
      });
    $("drop").onclick = $("bodies").onchange = redrawing(() => this.#start());
    $("show-contacts").onchange = $("show-boxes").onchange = redrawing();
    $("pause").onclick = () => {
      this.isPaused = !this.isPaused;
      $("pause").textContent = this.isPaused ? "Resume" : "Pause";
    };
    this.view.canvas.style.cursor = "crosshair";
    this.view.onPointer({
      down: redrawing((place) => this.#carve(place, place)),
      move: redrawing((place) => this.#carve(this.pointer ?? place, place)),
      hover: redrawing((place) => (this.pointer = place)),
      leave: redrawing(() => (this.pointer = null)),
    });
    this.#start();
  }

  tick(seconds) {
    if (this.isPaused || !this.ticker.due(seconds, 1)) return;
    for (const name of ["solve", "advance", "update"]) this.#time(name, () => ask({ pile: name }));
    this.#time("draw", () => this.draw());
    const total = Object.values(this.means).reduce((sum, mean) => sum + mean);
    for (const { name, output, bar } of this.stages) {
      output.textContent = this.means[name].toFixed(2);
      bar.style.setProperty("--share", `${(100 * this.means[name]) / total}%`);
    }
  }

  draw() {
    const { view, width } = this;
    const frame = ask({ pile: { look: { contacts: $("show-contacts").checked, boxes: $("show-boxes").checked } } });
    view.fit({ min: [0, 0], max: [width, 0.6 * width] });
    view.center[1] = view.height / 2 / view.scale;
    view.clear();
    view.picture(this.ground, GROUND);
    this.#drawBodies(frame.poses);
    view.lines(frame.boxes, { stroke: "#232a3670", width: 0.6 });
    view.lines(frame.contacts, { stroke: COLORS.ink, width: 1.2 });
    if (this.pointer) view.dot(this.pointer, { stroke: COLORS.mark, width: 1.5 }, BRUSH * width * view.scale);
    $("body-count").textContent = frame.poses.length.toLocaleString("en");
    $("pair-count").textContent = frame.pairs.toLocaleString("en");
    $("touching-count").textContent = frame.touching.toLocaleString("en");
  }

  #start() {
    const { width, shapes } = ask({ newPile: { bodies: Number($("bodies").value) } });
    this.width = width;
    this.means = {};
    this.paths = shapes.map(({ rings }) => new Path2D(`M${rings[0].join("L")}Z`));
    this.#fetchGround();
  }

  #fetchGround() {
    this.ground = ask({ pile: "ground" });
    $("edge-count").textContent = pointsOf(this.ground).length.toLocaleString("en");
  }

  #carve(from, to) {
    const tool = document.querySelector("[name=tool]:checked").value;
    this.pointer = to;
    ask({ pile: { [tool]: { from, to, radius: BRUSH * this.width } } });
    this.#fetchGround();
  }

  #time(name, stage) {
    const start = performance.now();
    stage();
    const time = performance.now() - start;
    this.means[name] = SMOOTHING * time + (1 - SMOOTHING) * (this.means[name] ?? time);
  }

  /** Each shape's path is made once, and the canvas moves it to each pose. */
  #drawBodies(poses) {
    const { view, paths } = this;
    const { context } = view;
    const scale = view.scale * devicePixelRatio;
    const [left, bottom] = view.toScreen([0, 0]).map((it) => it * devicePixelRatio);
    context.save();
    const perLayer = Math.ceil(poses.length / LAYERS.length);
    LAYERS.forEach((color, layer) => {
      context.fillStyle = color;
      for (let index = layer * perLayer; index < Math.min((layer + 1) * perLayer, poses.length); index++) {
        const [x, y, cos, sin] = poses[index];
        context.setTransform(scale * cos, -scale * sin, -scale * sin, -scale * cos, left + scale * x, bottom - scale * y);
        context.fill(paths[index % paths.length]);
      }
    });
    context.restore();
  }
}
