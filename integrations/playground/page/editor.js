// The form for a shape and its pose, and the handles that drag and turn it.

import { ask } from "./crate.js";
import { element } from "./page.js";
import { REACH, pointsOf } from "./view.js";

/** The kinds of `src/figure.rs`, with the fields that each starts with. */
export const KINDS = {
  Point: {},
  Circle: { radius: "0.9" },
  Segment: { a: "-1.2, 0", b: "1.2, 0" },
  Capsule: { a: "-0.7, 0", b: "0.7, 0", radius: "0.5" },
  Rectangle: { half_extents: "1.1, 0.7", radius: "0" },
  Ellipse: { half_extents: "1.2, 0.55" },
  ConvexPolygon: { vertices: "-1.2,-0.5  0.1,-1.1  1.2,-0.4  0.9,0.8  -0.6,1", radius: "0" },
  Polygon: { outline: "-0.4,-0.4  1.3,-0.4  1.3,0.2  0.2,0.2  0.2,1.1  -0.4,1.1" },
  Chain: { points: "-2,0.5  -1,-0.3  0,-0.5  1,-0.2  2,0.6" },
};
const LISTS = ["vertices", "outline", "points"];

/** How many pixels a knob is from its shape. */
const STALK = 22;

export class Editor {
  /** `changed` is called when the visitor changes the form. */
  constructor(section, changed) {
    const options = Object.keys(KINDS).map((kind) => new Option(kind));
    this.kinds = element("select", { ariaLabel: `Kind of ${section.textContent}` }, ...options);
    this.fields = element("div", { className: "fields", oninput: changed });
    this.kinds.onchange = () => {
      const { kind, position, degrees, ...fields } = this.figure;
      // Points that the visitor has typed go on to any other kind that is made of points.
      const typed = LISTS.find((name) => name in fields && !Object.values(KINDS).some((it) => it[name] === fields[name]));
      const list = LISTS.find((name) => name in KINDS[kind]);
      this.figure = { kind, position, degrees, ...(typed && list && { [list]: fields[typed] }) };
      changed();
    };
    section.append(this.kinds, this.fields);
  }

  get figure() {
    const inputs = [...this.fields.querySelectorAll("[name]")];
    return { kind: this.kinds.value, ...Object.fromEntries(inputs.map((it) => [it.name, it.value])) };
  }

  set figure({ kind, ...fields }) {
    const field = ([name, value]) => {
      const input = element(LISTS.includes(name) ? "textarea" : "input", { name, value, spellcheck: false });
      return element("label", {}, name.replace("_", " "), input);
    };
    this.kinds.value = kind;
    this.fields.replaceChildren(...Object.entries({ ...KINDS[kind], ...fields }).map(field));
  }

  /** The figure as fields of an address, such as `a.kind`. */
  save(prefix) {
    return Object.fromEntries(Object.entries(this.figure).map(([name, value]) => [`${prefix}.${name}`, value]));
  }

  /** The figure in the fields of an address. Those that its kind does not have are ignored. */
  static figureIn(fields, prefix) {
    const kind = fields[`${prefix}.kind`];
    if (!Object.hasOwn(KINDS, kind)) {
      throw new Error(`The address needs \`${prefix}.kind\` to be one of ${Object.keys(KINDS).join(", ")}.`);
    }
    const defaults = Object.entries({ ...KINDS[kind], position: "0, 0", degrees: "0" });
    return { kind, ...Object.fromEntries(defaults.map(([name, value]) => [name, fields[`${prefix}.${name}`] ?? value])) };
  }

  set(name, value) {
    this.fields.querySelector(`[name=${name}]`).value = value;
  }

  /** Keeps only the digits that a pixel of the view resolves. */
  moveTo(place, view) {
    const decimals = Math.min(Math.max(Math.ceil(Math.log10(view.scale)), 0), 100);
    this.set("position", place.map((it) => Number(it.toFixed(decimals))).join(", "));
  }
}

/** Lets the pointer drag and turn the shapes of some editors. */
export class Handles {
  /** The shapes as they were last drawn. */
  bodies = [];
  #drag = null;

  constructor(view, editors, changed) {
    Object.assign(this, { view, editors });
    view.onPointer({
      grabs: (place) => this.#dragFrom(place) !== null,
      down: (place) => (this.#drag = this.#dragFrom(place)),
      move: (place) => {
        this.#drag?.(place);
        changed();
      },
      hover: (place) => (view.canvas.style.cursor = this.#dragFrom(place) ? "grab" : ""),
    });
  }

  draw(bodies, styles) {
    this.bodies = bodies;
    bodies.forEach((body, index) => {
      const { stroke } = styles[index];
      this.view.lines([[body.position, this.#knob(body)]], { stroke, width: 1, dash: [2, 4] });
      this.view.dot(body.position, { fill: stroke }, 2.5);
      this.view.dot(this.#knob(body), { fill: stroke }, 10);
      this.view.label(this.#knob(body), "↻", "white");
    });
  }

  /** It is just beyond the shape, on the shape's x axis. */
  #knob({ picture, position, angle }) {
    const axis = [Math.cos(angle), Math.sin(angle)];
    const ahead = pointsOf(picture).map(([x, y]) => (x - position[0]) * axis[0] + (y - position[1]) * axis[1]);
    return this.view.beside(position, axis, Math.max(STALK, Math.max(...ahead) * this.view.scale) + STALK);
  }

  /** What a drag that starts here does with the pointer's later places, if anything. */
  #dragFrom(start) {
    const { view, editors, bodies } = this;
    const turned = bodies.findIndex((body) => view.isNear(this.#knob(body), start));
    if (turned >= 0) {
      const [x, y] = bodies[turned].position;
      return (to) => editors[turned].set("degrees", Math.round((Math.atan2(to[1] - y, to[0] - x) * 180) / Math.PI));
    }
    const moved = this.#pick(start);
    if (moved === null) return null;
    const [x, y] = bodies[moved].position;
    return (to) => editors[moved].moveTo([x + to[0] - start[0], y + to[1] - start[1]], view);
  }

  #pick(point) {
    const figures = this.editors.map((editor) => editor.figure);
    try {
      return ask({ pick: { figures, point, reach: REACH / this.view.scale } });
    } catch {
      // The form is wrong, and its error is on show already.
      return null;
    }
  }
}
