// An eye in two rooms, with its field of view, its lidar and what is nearest to it.

import { ask } from "./crate.js";
import { $, attempt, short } from "./page.js";
import { COLORS, STYLES, View, boxAround } from "./view.js";

const SEEN = { fill: "#f8dd9a", stroke: "#c99a1f", width: 1 };

export class Senses {
  view = new View($("senses-world"));
  eye = [6.6, 4];

  constructor() {
    const redraw = () => attempt(() => this.draw());
    const moveEye = (place) => {
      this.eye = place;
      redraw();
    };
    this.view.onPointer({ down: moveEye, move: moveEye, grabs: (place) => this.view.isNear(place, this.eye) });
    this.view.canvas.style.cursor = "crosshair";
    for (const id of ["range", "show-rays", "show-nearest"]) $(id).oninput = redraw;
  }

  draw() {
    const { view, eye } = this;
    const { extent, obstacles, seen, area, rays, nearest } = ask({ sense: { eye, range: $("range").valueAsNumber } });
    const fromEye = (points) => points.map((point) => [eye, point]);
    view.fit(boxAround([[0, 0], extent], 0.03));
    view.clear();
    view.grid();
    view.picture({ rings: [seen], paths: [] }, SEEN);
    obstacles.forEach((picture) => view.picture(picture, STYLES.scenery));
    if ($("show-rays").checked) view.lines(fromEye(rays), { stroke: COLORS.probe, width: 1 });
    if ($("show-nearest").checked) view.lines(fromEye(nearest), { stroke: COLORS.mark, width: 2 });
    view.dot(eye, { fill: STYLES.a.stroke, stroke: "white", width: 2 }, 7);
    $("area").textContent = short(area, 2);
    $("corners").textContent = seen.length;
  }
}
