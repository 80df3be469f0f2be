// A robot among obstacles, beside the slice of its configuration space at its heading.

import { writeAddress } from "./address.js";
import { ask } from "./crate.js";
import { Editor, Handles } from "./editor.js";
import { $, attempt, short } from "./page.js";
import { COLORS, STYLES, View, boxAround } from "./view.js";

const BLOCKED = { fill: "#f8dd9a", stroke: "#c99a1f", width: 1.5 };
const GHOST = { fill: "#232a3622" };
const COLLIDING = { fill: "#ee8a96a8", stroke: COLORS.mark, width: 2 };
const DEGREES_A_SECOND = 40;
const TOLERANCE = 0.005;

export class Planner {
  world = new View($("planner-world"));
  space = new View($("planner-space"));
  /** The heading in degrees while the robot spins. */
  spin = null;
  /** The robot's origin, as it was last drawn. */
  point = [0, 0];

  constructor() {
    const redraw = () => {
      // The visitor has set another heading, so the spin must not overwrite it.
      if (this.spin !== null && this.editor.figure.degrees !== this.spin.toFixed(1)) this.#setSpin(null);
      writeAddress(this.editor.save("robot"));
      attempt(() => this.draw());
    };
    this.editor = new Editor($("robot"), redraw);
    this.editor.figure = { kind: "Rectangle", half_extents: "0.9, 0.4", position: "6.2, 3", degrees: "70" };
    this.editor.fields.addEventListener("focusin", ({ target }) => target.name === "degrees" && this.#setSpin(null));
    this.handles = new Handles(this.world, [this.editor], redraw);
    const movePoint = (place) => {
      this.editor.moveTo(place, this.space);
      redraw();
    };
    this.space.onPointer({ down: movePoint, move: movePoint, grabs: (place) => this.space.isNear(place, this.point) });
    this.space.canvas.style.cursor = "crosshair";
    $("heading").oninput = () => {
      this.#setSpin(null);
      this.editor.set("degrees", $("heading").value);
      redraw();
    };
    $("spin").onclick = () => {
      this.#setSpin(this.spin === null ? $("heading").valueAsNumber : null);
      writeAddress(this.editor.save("robot"));
    };
  }

  load(fields) {
    this.editor.figure = Editor.figureIn(fields, "robot");
    this.#setSpin(null);
  }

  tick(seconds) {
    if (this.spin === null) return;
    this.spin = ((this.spin + DEGREES_A_SECOND * seconds + 180) % 360) - 180;
    this.editor.set("degrees", this.spin.toFixed(1));
    attempt(() => this.draw());
  }

  draw() {
    const { world, space } = this;
    const answer = ask({ plan: { robot: this.editor.figure, tolerance: TOLERANCE } });
    const { robot, obstacles, witnesses, touches } = answer;
    const [collides, isBlocked] = [answer.collides || touches, answer.isBlocked || touches];
    const style = collides ? COLLIDING : STYLES.a;
    this.point = robot.position;
    for (const view of [world, space]) {
      view.fit(boxAround([[0, 0], answer.extent], 0.03));
      view.clear();
      view.grid();
    }
    world.picture(obstacles, STYLES.scenery);
    world.picture(robot.picture, style);
    this.handles.draw([robot], [style]);
    world.lines([witnesses], { stroke: COLORS.mark, width: 2 });
    witnesses.forEach((point) => world.dot(point, { fill: COLORS.mark }, 3));

    space.picture(answer.blocked, BLOCKED);
    space.picture(obstacles, GHOST);
    space.dot(robot.position, { fill: isBlocked ? COLORS.mark : STYLES.a.stroke, stroke: "white", width: 2 }, 7);

    $("heading").value = (robot.angle * 180) / Math.PI;
    $("clearance").textContent = short(touches ? 0 : answer.clearance);
    $("clearance").classList.toggle("alarm", collides);
    $("collides").textContent = touches ? "just touches" : collides ? "collides" : "is free";
    $("is-blocked").textContent = touches ? "is on the edge" : isBlocked ? "is in the yellow" : "is in the clear";
  }

  #setSpin(degrees) {
    this.spin = degrees;
    $("spin").textContent = degrees === null ? "Spin" : "Stop";
  }
}
