// Two shapes, what the crate says of them, and the steps of GJK and EPA.

import { writeAddress } from "./address.js";
import { ask } from "./crate.js";
import { Editor, Handles } from "./editor.js";
import { $, attempt, element, short, shortVector } from "./page.js";
import { COLORS, STYLES, View, boxAround, pointsOf } from "./view.js";

const at = (position, degrees) => ({ position, degrees });
const CASES = {
  Overlapping: [
    { kind: "ConvexPolygon", ...at("-0.6, -0.4", "160") },
    { kind: "Rectangle", ...at("0.55, 0.5", "25") },
  ],
  Curved: [
    { kind: "Ellipse", ...at("-1.2, -0.5", "120") },
    { kind: "Capsule", ...at("1, 0.6", "-20") },
  ],
  Resting: [
    { kind: "Rectangle", half_extents: "2, 0.5", ...at("0, -0.5", "0") },
    { kind: "Rectangle", half_extents: "0.75, 0.75", ...at("0.5, 0.75", "0") },
  ],
  Coincident: [
    { kind: "ConvexPolygon", ...at("0, 0", "0") },
    { kind: "ConvexPolygon", ...at("0, 0", "0") },
  ],
  Concave: [
    { kind: "Polygon", ...at("-0.3, -0.3", "0") },
    { kind: "Circle", radius: "0.5", ...at("0.33, 0.35", "45") },
  ],
  "Bad input": [
    { kind: "ConvexPolygon", vertices: "-1,-1  1,-1  0.2,0  1,1  -1,1", ...at("-1.2, 0", "0") },
    { kind: "Circle", ...at("1.2, 0", "0") },
  ],
};

const PHASES = {
  start: ["GJK starts", "It never builds the difference. It only asks for the farthest point in a direction, and begins with two."],
  gjk: ["GJK", "From the simplex’s nearest point, look toward the origin. The farthest point that way joins the simplex, if it gets any nearer."],
  enclosed: ["GJK has caught the origin", "The triangle holds the origin, so the shapes overlap. EPA now finds out how deep."],
  epa: ["EPA", "Push out the polygon’s edge that is nearest the origin. When it will not move, it is on the boundary."],
  done: ["The answer", "The red arrow to the nearest point of the boundary gives the distance and the normal. Any radii are taken off last."],
};

/** It replaces the last of those if the origin is inside. */
const INSIDE = "The red arrow is the origin’s shortest way out, and its length is the depth. B gets out by moving the opposite way, which is the normal. Any radii add to the depth.";
const NO_DIFFERENCE = "With an ellipse, choose ConvexPolygon.";

const DIFFERENCE = { fill: "#b9a3e04d", stroke: "#7a5cb8", width: 2 };
const ROUNDING = { fill: "#b9a3e026", stroke: "#7a5cb8", width: 1, dash: [4, 4] };
const SIMPLEX = { fill: "#232a3618", stroke: COLORS.ink, width: 1.5 };
const ORIGIN = [0, 0];

export class Pairs {
  world = new View($("pairs-world"));
  difference = new View($("pairs-difference"));
  /** What the first view shows. It stays still while shapes are dragged. */
  frame = { min: [-2.5, -2.5], max: [2.5, 2.5] };
  /** The step on show. It is infinite for the last, however many there come to be. */
  step = 0;

  constructor() {
    const changing = (action) => () =>
      attempt(() => {
        try {
          action();
        } finally {
          writeAddress({ ...this.editors[0].save("a"), ...this.editors[1].save("b"), margin: $("margin").value });
        }
      });
    const edited = changing(() => this.#reframe());
    this.editors = ["shape-a", "shape-b"].map((id) => new Editor($(id), edited));
    this.handles = new Handles(this.world, this.editors, changing(() => this.draw()));
    for (const [name, figures] of Object.entries(CASES)) {
      $("cases").append(element("button", { onclick: changing(() => this.#choose(figures)) }, name));
    }
    $("margin").oninput = edited;
    $("step").oninput = () => this.#goTo($("step").valueAsNumber);
    $("back").onclick = () => this.#goTo($("step").valueAsNumber - 1);
    $("next").onclick = () => this.#goTo(($("step").valueAsNumber + 1) % this.answer.steps.length);
    $("copy").onclick = () => this.#copy();
    this.#choose(CASES.Overlapping);
  }

  load(fields) {
    const figures = ["a", "b"].map((prefix) => Editor.figureIn(fields, prefix));
    $("margin").value = fields.margin ?? $("margin").defaultValue;
    this.#choose(figures);
  }

  draw() {
    this.#ask();
    this.#drawWorld();
    this.#drawDifference();
    this.#describe();
  }

  #ask() {
    this.world.fit(this.frame);
    const [a, b] = this.editors.map((editor) => editor.figure);
    $("copy").disabled = true;
    this.answer = ask({ pair: { a, b, margin: $("margin").value, tolerance: this.world.tolerance } });
    $("copy").disabled = false;
  }

  #choose(figures) {
    this.editors.forEach((editor, index) => (editor.figure = figures[index]));
    this.step = 0;
    this.#clear();
    this.#reframe({ isForced: true });
  }

  /** Leaves nothing of the last case, should the next be refused. */
  #clear() {
    this.handles.bodies = [];
    for (const view of [this.world, this.difference]) {
      view.fit(this.frame);
      view.clear();
    }
    for (const id of ["distance", "normal", "manifold", "verdict", "test", "step-title", "step-bounds", "step-text"]) {
      $(id).textContent = "";
    }
    for (const id of ["back", "step", "next"]) $(id).disabled = true;
  }

  /** A distance without what is only rounding. */
  #settled(distance) {
    return Math.abs(distance) <= this.answer.rounding ? 0 : distance;
  }

  /** Moves the view if the shapes have left it, or have become small in it. */
  #reframe({ isForced } = {}) {
    this.#ask();
    const points = this.answer.bodies.flatMap((body) => pointsOf(body.picture));
    const { min, max } = boxAround(points.map((point) => this.world.toScreen(point)));
    const isOut = Math.min(...min) < 0 || max[0] > this.world.width || max[1] > this.world.height;
    const isSmall = Math.max(max[0] - min[0], max[1] - min[1]) < 50;
    if (isForced || isOut || isSmall) this.frame = boxAround(points, 0.22);
    this.draw();
  }

  #goTo(step) {
    this.step = step === this.answer.steps.length - 1 ? Infinity : step;
    this.#drawDifference();
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText($("test").textContent);
      $("copy").textContent = "Copied";
    } catch {
      $("test-details").open = true;
      getSelection().selectAllChildren($("test"));
      $("copy").textContent = "Copy the selected text";
    }
    setTimeout(() => ($("copy").textContent = "Copy as a Rust test"), 2000);
  }

  #drawWorld() {
    const { world, answer } = this;
    const styles = [STYLES.a, STYLES.b];
    world.clear();
    world.grid();
    answer.bodies.forEach((body, index) => world.picture(body.picture, styles[index]));
    this.handles.draw(answer.bodies, styles);
    answer.bodies.forEach(({ position, angle }, index) => {
      const place = world.beside(position, [-Math.sin(angle), Math.cos(angle)], 15);
      world.label(place, "AB"[index], styles[index].stroke, 16);
    });
    for (const { ends } of answer.manifolds.flat()) {
      world.lines([ends], { stroke: COLORS.ink, width: 1.5, dash: [3, 4] });
      ends.forEach((end) => world.dot(end, { fill: "white", stroke: COLORS.ink, width: 1.5 }, 6));
    }
    const [onA, onB] = answer.witnesses;
    world.lines([[onA, onB]], { stroke: COLORS.mark, width: 3 });
    world.arrow(onA, world.beside(onA, answer.normal, 44), COLORS.mark);
    answer.witnesses.forEach((point) => world.dot(point, { fill: COLORS.mark }));
  }

  #describe() {
    const { normal, manifolds, test } = this.answer;
    const distance = this.#settled(this.answer.distance);
    const count = manifolds.flat().length;
    $("distance").textContent = short(distance);
    $("distance").classList.toggle("alarm", distance <= 0);
    $("normal").textContent = shortVector(normal);
    $("manifold").textContent = `${count} ${count === 1 ? "point" : "points"}`;
    const verdict = ["They overlap, and the red line is the depth.", "They just touch.", "They are apart, and the red line is the gap."];
    const separations = manifolds.flat().slice(0, 4).map((point) => short(this.#settled(point.separation)));
    const rings = `The rings are the contact points for a solver, with separations of ${separations.join(", ")}${count > 4 ? "…" : "."}`;
    $("verdict").textContent = `${verdict[Math.sign(distance) + 1]} ${count ? rings : "Bring them within the margin to see a manifold."}`;
    $("test").textContent = test;
  }

  #drawDifference() {
    const view = this.difference;
    const { difference, coreDifference, steps } = this.answer;
    view.fit(boxAround([ORIGIN, ...(difference ? pointsOf(difference) : [])], 0.14));
    view.clear();
    view.grid();
    if (difference) view.picture(difference, coreDifference ? ROUNDING : DIFFERENCE);
    if (coreDifference) view.picture(coreDifference, DIFFERENCE);
    if (coreDifference && pointsOf(coreDifference).length !== pointsOf(difference).length) {
      view.label(view.toWorld([view.width / 2, 14]), "The search leaves out the radii, which are dashed.", DIFFERENCE.stroke, 11);
    }
    if (!difference) view.label(view.toWorld([view.width / 2, view.height / 4]), NO_DIFFERENCE, DIFFERENCE.stroke, 11);

    const index = Math.min(this.step, steps.length - 1);
    if (steps.length) this.#drawStep(steps[index]);
    view.dot(ORIGIN, { fill: "white", stroke: COLORS.ink, width: 2 }, 5);
    view.label(view.beside(ORIGIN, [0, -1], 17), "origin", COLORS.ink, 12);
    this.#describeStep(index);
  }

  #drawStep({ phase, corners, nearest, probes }) {
    const view = this.difference;
    view.picture({ rings: [corners], paths: [] }, SIMPLEX);
    corners.forEach((corner) => view.dot(corner, { fill: COLORS.ink }, 3.5));
    for (const { direction, point } of probes) {
      const side = [-direction[1], direction[0]];
      const limit = [-2000, 2000].map((pixels) => view.beside(point, side, pixels));
      view.lines([limit], { stroke: COLORS.probe, width: 1, dash: [6, 5] });
      view.arrow(point, view.beside(point, direction, 36), COLORS.probe);
      view.dot(point, { fill: COLORS.probe, stroke: "white", width: 1.5 }, 6);
    }
    if (!nearest) return;
    if (phase === "done") view.arrow(ORIGIN, nearest, COLORS.mark);
    else view.lines([[ORIGIN, nearest]], { stroke: COLORS.mark, width: 2 });
    view.dot(nearest, { fill: COLORS.mark }, 3);
  }

  #describeStep(index) {
    const { steps, difference, distance, normal } = this.answer;
    Object.assign($("step"), { max: Math.max(steps.length - 1, 0), value: index, disabled: !steps.length });
    $("back").disabled = index <= 0;
    $("next").disabled = !steps.length;
    $("next").textContent = steps.length && index === steps.length - 1 ? "Replay" : "Next step";
    if (!steps.length) {
      $("step-title").textContent = "No steps to show";
      $("step-bounds").textContent = "";
      const missing = difference ? "" : ` There is no picture of this difference. ${NO_DIFFERENCE}`;
      $("step-text").textContent = `GJK and EPA take convex shapes. A concave one is met edge by edge.${missing}`;
      return;
    }
    const { phase, lower, upper, nearest } = steps[index];
    const shown = (distance) => short(this.#settled(distance));
    const bounds = `${lower === null ? "" : `${shown(lower)} ≤ `}distance ≤ ${shown(upper)}`;
    const isInside = phase === "done" && this.#settled(nearest[0] * normal[0] + nearest[1] * normal[1]) < 0;
    $("step-title").textContent = `${index + 1} of ${steps.length} · ${PHASES[phase][0]}`;
    $("step-bounds").textContent = phase === "done" ? `distance = ${shown(distance)}` : bounds;
    $("step-text").textContent = isInside ? INSIDE : PHASES[phase][1];
  }
}
