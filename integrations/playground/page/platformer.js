// The level of the example `platformer`, played with the keys or the buttons.

import { ask } from "./crate.js";
import { $, Ticker, attempt, shortVector } from "./page.js";
import { COLORS, STYLES, View, boxAround, pointsOf } from "./view.js";

const KEYS = {
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  jump: ["ArrowUp", "KeyW", "Space"],
  drop: ["ArrowDown", "KeyS"],
};

const LOOKS = {
  hero: STYLES.a,
  coin: { fill: "#f6d365", stroke: "#b8890f", width: 1.5 },
  bush: { fill: "#8fd0a3b0", stroke: "#3f9160", width: 1.5 },
  spring: { fill: "#c9b1ea", stroke: "#7a5cb8", width: 1.5 },
};
const UNLABELLED = ["hero", "coin"];
/** The least of the level that is on show, in metres. */
const [WIDTH, BOTTOM, TOP] = [11, -1.5, 8];
/** The camera rises to keep this much above the hero's middle in view. */
const HEADROOM = 1.5;
const DEATHS = { crushed: "Crushed! Back to the start.", fell: "You fell. Back to the start." };
/** For how many seconds a death is announced. */
const MOURNING = 2.5;

export class Platformer {
  view = new View($("platformer-world"));
  ticker = new Ticker();
  /** The action of each key or finger that is down. */
  held = new Map();
  /** The actions since the last step, so that a tap between two steps counts. */
  tapped = new Set();
  /** The seconds until the announcement of a death goes. */
  mourning = 0;

  constructor() {
    addEventListener("keydown", (event) => {
      const action = Object.keys(KEYS).find((action) => KEYS[action].includes(event.code));
      if (!action || $("platformer").hidden || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.#press(event.code, action);
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
    for (const button of document.querySelectorAll("[data-action]")) {
      button.onpointerdown = (event) => {
        button.setPointerCapture(event.pointerId);
        this.#press(event.pointerId, button.dataset.action);
      };
      // A thumb may slide from one button to another.
      button.onpointermove = ({ pointerId, clientX, clientY }) => {
        const action = document.elementFromPoint(clientX, clientY)?.dataset.action;
        if (action && this.held.has(pointerId)) this.held.set(pointerId, action);
      };
      button.onlostpointercapture = (event) => this.held.delete(event.pointerId);
      button.oncontextmenu = (event) => event.preventDefault();
    }
    $("restart").onclick = () => {
      // Otherwise the next jump would press it again.
      $("restart").blur();
      attempt(() => this.#start());
    };
    this.#start();
  }

  tick(seconds) {
    const steps = this.ticker.due(seconds, 4);
    for (let step = 0; step < steps; step++) {
      const actions = new Set([...this.held.values(), ...this.tapped]);
      const run = actions.has("right") - actions.has("left");
      this.frame = ask({ play: { run, jump: actions.has("jump"), drop: actions.has("drop") } });
      this.tapped.clear();
      this.mourning = this.frame.death ? MOURNING : this.mourning - 1 / 60;
      if (this.frame.death) $("death").textContent = DEATHS[this.frame.death];
    }
    if (steps) this.draw();
  }

  draw() {
    const { view } = this;
    const { things, position, velocity, floor, hits, coins } = this.frame;
    this.#follow(position);
    view.clear();
    view.grid();
    const lookOf = ({ name, isFixed }) => LOOKS[name] ?? (isFixed ? STYLES.scenery : STYLES.b);
    things.forEach((thing) => view.picture(thing.picture, lookOf(thing)));
    for (const eye of [-0.11, 0.11]) {
      const place = [position[0] + eye + 0.1 * Math.sign(Math.round(velocity[0])), position[1] + 0.22];
      view.dot(place, { fill: COLORS.ink }, 0.05 * view.scale);
    }
    this.#label(things.filter(({ name }) => !UNLABELLED.includes(name)));
    for (const { point, normal } of floor ? [floor, ...hits] : hits) {
      view.arrow(point, view.beside(point, normal, 0.45 * view.scale), COLORS.mark);
    }
    $("death").hidden = this.mourning <= 0;
    $("floor").textContent = floor?.name ?? "none";
    $("position").textContent = shortVector(position, 2);
    $("velocity").textContent = shortVector(velocity, 1);
    $("coins").textContent = `${coins} of ${coins + things.filter(({ name }) => name === "coin").length}`;
  }

  #start() {
    this.frame = ask("newGame");
    this.mourning = 0;
    this.level = boxAround(this.frame.things.flatMap(({ picture }) => pointsOf(picture)));
  }

  #press(source, action) {
    this.held.set(source, action);
    this.tapped.add(action);
  }

  /** Keeps the hero in the middle, but for the ends of the level, and in view when it is high up. */
  #follow([x, y]) {
    const { view, level } = this;
    view.fit({ min: [0, BOTTOM], max: [WIDTH, TOP] });
    const half = view.width / 2 / view.scale - 0.5;
    view.center[0] = Math.max(Math.min(x, level.max[0] - half), level.min[0] + half);
    view.center[1] = Math.max(view.center[1], y + HEADROOM - view.height / 2 / view.scale);
  }

  /** Writes each name once: under what reaches down to 0, and over the rest. */
  #label(things) {
    for (const name of new Set(things.map((thing) => thing.name))) {
      const named = things.filter((thing) => thing.name === name);
      const { min, max } = boxAround(named.flatMap(({ picture }) => pointsOf(picture)));
      const [y, side] = min[1] > 0.1 ? [max[1], 1] : [min[1], -1];
      this.view.label(this.view.beside([(min[0] + max[0]) / 2, y], [0, side], 11), name, COLORS.soft, 12);
    }
  }
}
