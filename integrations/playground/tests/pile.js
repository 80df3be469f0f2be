// Where the pile's bodies end up, judged without the crate.

/**
 * Makes each move and its steps, and then counts the bodies whose middles are where none should be.
 * Lengths are fractions of the ground's width. This runs in the page.
 */
export async function playPile({ bodies, moves, level }) {
  const { ask } = await import("./crate.js");
  const { width } = ask({ newPile: { bodies } });
  const inMetres = ({ from, to, radius }) => ({ from: from.map((it) => it * width), to: to.map((it) => it * width), radius: radius * width });

  return moves.map(({ steps = 0, ...strokes }) => {
    for (const [tool, stroke] of Object.entries(strokes)) ask({ pile: { [tool]: inMetres(stroke) } });
    for (let step = 0; step < steps; step++) ["solve", "advance", "update"].forEach((pile) => ask({ pile }));

    const edges = ask({ pile: "ground" }).rings.flatMap((ring) => ring.map((end, index) => [ring.at(index - 1), end]));
    const crossings = ([x, y]) => edges.filter(([[ax, ay], [bx, by]]) => ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay));
    const { poses } = ask({ pile: { look: { contacts: false, boxes: false } } });
    return {
      inGround: poses.filter((pose) => crossings(pose).length % 2).length,
      outside: poses.filter(([x, y]) => !(x > 0 && x < width && y > 0)).length,
      belowLevel: poses.filter(([, y]) => y < level * width).length,
    };
  });
}
