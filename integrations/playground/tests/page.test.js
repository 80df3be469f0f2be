// Uses each tab with a mouse on a desktop, and by touch on a phone. Numbers are held to closed forms.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { playPile } from "./pile.js";
import { DESKTOP, PHONE, SIDEWAYS, Site } from "./browser.js";

const [BLUE, ORANGE, EARTH, YELLOW] = ["#2a6db0", "#c9741a", "#d9cfbd", "#f8dd9a"];

const site = new Site();
before(() => site.start());
after(() => site.stop());

function onDesktop(name, tab, use) {
  test(name, () => site.visit(tab, DESKTOP, use));
}

function onPhone(name, tab, use, device = PHONE) {
  test(`${name}, on a phone`, () => site.visit(tab, device, use));
}

function onBoth(name, tab, use) {
  onDesktop(name, tab, use);
  onPhone(name, tab, use);
}

function assertNear(found, expected, tolerance = 1e-3) {
  assert(Math.abs(found - expected) <= tolerance, `${found} is not ${expected}`);
}

onBoth("every tab fits the screen and is not stretched", "pairs", async ({ page }) => {
  for (const tab of ["Pairs", "Pile", "Platformer", "Planner", "Senses"]) {
    await page.click(`nav >> text=${tab}`);
    const canvases = page.locator(`#${tab.toLowerCase()} canvas`);
    await canvases.first().waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
    for (const ratio of await canvases.evaluateAll((all) => all.map((it) => it.height / it.clientHeight / devicePixelRatio))) {
      assertNear(ratio, 1, 0.01);
    }
  }
});

onBoth("a shape is dragged and turned", "pairs", async (visitor) => {
  const { page } = visitor;
  await page.click("text=Resting");
  await visitor.type("#shape-a", { kind: "Circle", radius: "0.5", position: "-1.5, 0.5" });
  await visitor.type("#shape-b", { kind: "Rectangle", half_extents: "0.8, 0.4", position: "0.5, 0.5" });
  assertNear(await visitor.number("#distance"), 2 - 0.5 - 0.8);
  assert.equal(await visitor.text("#normal"), "1.000, 0.000");

  const box = await visitor.see("#pairs-world", ORANGE);
  const pixels = (box.bottom - box.top - 1) / 0.8;
  const center = [box.left + 0.8 * pixels, box.middle[1]];
  await visitor.drag([box.right - 8, center[1]], [center[0], center[1] - 70]);
  assertNear(Number(await page.inputValue("#shape-b [name=degrees]")), 90, 3);
  assertNear(await visitor.number("#distance"), 2 - 0.5 - 0.4, 0.01);

  await visitor.drag(center, [center[0] - 1.4 * pixels, center[1]]);
  assertNear(await visitor.number("#distance"), 1.1 - 1.4, 0.06);
  assert.equal(await visitor.text("#manifold"), "1 point");
});

onBoth("the steps go through GJK and EPA to the depth", "pairs", async (visitor) => {
  await visitor.type("#shape-a", { kind: "Rectangle", half_extents: "2, 1", position: "0, 0", degrees: "0" });
  await visitor.type("#shape-b", { half_extents: "1, 1", position: "0.5, 1.75", degrees: "0" });
  assert.equal(await visitor.text("#manifold"), "2 points");
  const titles = [await visitor.text("#step-title")];
  while ((await visitor.text("#next")) !== "Replay") {
    await visitor.page.click("#next");
    titles.push(await visitor.text("#step-title"));
  }
  assert.match(titles.join(), /GJK starts.*caught the origin.*EPA.*The answer$/);
  assert.equal(await visitor.text("#step-bounds"), "distance = −0.250");
  assert.match(await visitor.text("#step-text"), /the opposite way, which is the normal/);
});

/** The answers for every two kinds of shape, at seeded poses. This runs in the page. */
async function answersForAllKinds(rounds) {
  const [{ ask }, { KINDS }] = await Promise.all([import("./crate.js"), import("./editor.js")]);
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  // Whole numbers and right angles make ties and touches.
  const pose = (round) => {
    const [x, y, turns] = [3 * random(), 3 * random(), 4 * random()].map(round % 2 ? Math.floor : Number);
    return { position: `${x}, ${y}`, degrees: `${90 * turns}` };
  };
  const kinds = Object.entries(KINDS).map(([kind, fields]) => ({ kind, ...fields }));
  const answer = (a, b, round) =>
    ask({ pair: { a: { ...a, ...pose(round) }, b: { ...b, ...pose(round) }, margin: "0.5", tolerance: 1e-3 } });
  const answers = kinds.flatMap((a) => kinds.flatMap((b) => Array.from({ length: rounds }, (_, it) => answer(a, b, it))));
  return JSON.stringify(answers);
}

onDesktop("every step brackets the distance, and asks for a farthest point", "pairs", async ({ page }) => {
  const answers = JSON.parse(await page.evaluate(answersForAllKinds, 12));
  const searches = answers.filter(({ steps }) => steps.length);
  assert(searches.some(({ steps }) => steps.some(({ phase }) => phase === "epa")));
  for (const { steps, distance, coreDifference, test } of searches) {
    const outline = [...coreDifference.rings, ...coreDifference.paths].flat();
    const asked = [];
    for (const { lower, upper, probes, corners } of steps) {
      assert((lower ?? -Infinity) <= distance + 1e-9 && distance <= upper + 1e-9, test);
      assert(corners.every(([x, y]) => asked.some((it) => Math.hypot(it[0] - x, it[1] - y) < 1e-9)), test);
      for (const { direction, point } of probes) {
        const height = ([x, y]) => x * direction[0] + y * direction[1];
        assertNear(height(point), Math.max(...outline.map(height)));
        asked.push(point);
      }
    }
    assertNear(steps.at(-1).lower, distance);
  }
});

onDesktop("the copied tests pass outside the browser", "pairs", async ({ page }) => {
  await page.fill("#margin", "inf");
  await page.click("#copy");
  await page.waitForSelector("text=Copied");
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  const tests = [copied, ...JSON.parse(await page.evaluate(answersForAllKinds, 1)).map(({ test }) => test)];

  const root = new URL("../../../", import.meta.url);
  const cwd = new URL("target/playground/copied/", root);
  mkdirSync(new URL("src", cwd), { recursive: true });
  copyFileSync(new URL("Cargo.lock", root), new URL("Cargo.lock", cwd));
  const manifest = ["[workspace]", "[package]", 'name = "copied"', 'edition = "2024"', "[profile.dev]", "debug = false"];
  writeFileSync(new URL("Cargo.toml", cwd), [...manifest, "[dependencies]", 'narrowphase.path = "../../.."'].join("\n"));
  writeFileSync(new URL("src/lib.rs", cwd), tests.map((code, index) => `mod case_${index} {\n${code}}\n`).join(""));
  const report = execFileSync("cargo", ["test", "--quiet", "--lib"], { cwd, encoding: "utf8" });
  assert.match(report, new RegExp(` ${tests.length} passed`));
});

onBoth("bad input shows the crate's error until it is mended", "pairs", async (visitor) => {
  const { page } = visitor;
  const assertError = async (pattern) => assert.match(await page.locator("#error:visible").textContent(), pattern);
  await page.click("text=Bad input");
  await assertError(/^Shape A: the polygon is concave at vertex 2/);
  assert(await page.isDisabled("#copy"));
  assert.deepEqual([(await visitor.see("#pairs-world", BLUE)).count, await visitor.text("#distance")], [0, ""]);
  await visitor.type("#shape-a", { vertices: "[[0, 0], [1, 0],\r\n\r\n[0, 1], [0, 0]]" });
  assert(await page.isHidden("#error"));
  for (const [radius, pattern] of [
    ["-1", /^Shape B: radius must be between 0.* but is -1/],
    ["NaN", /radius must be finite/],
    ["1e30", /radius must be between/],
    ["", /radius needs one number/],
    ["<b>big</b>", /"<b>big<\/b>", which is not a number/],
  ]) {
    await visitor.type("#shape-b", { radius });
    await assertError(pattern);
  }
  for (const radius of ["1e18", "1e-300", "0", "1"]) {
    await visitor.type("#shape-b", { radius });
    assert(await page.isHidden("#error"), await visitor.text("#error"));
  }
  // The view follows two points that are far away and on top of each other.
  for (const editor of ["#shape-a", "#shape-b"]) await visitor.type(editor, { kind: "Point", position: "1e17, 1e17" });
  assert.equal(await visitor.number("#distance"), 0);
});

onDesktop("a press picks the shape under it, or a line near it", "pairs", async ({ page }) => {
  const picks = await page.evaluate(async () => {
    const { ask } = await import("./crate.js");
    const at = (position, shape) => ({ position, degrees: "0", ...shape });
    const disc = (position, radius) => at(position, { kind: "Circle", radius });
    const pick = (other, x) => ask({ pick: { figures: [disc("0, 0", "1"), other], point: [x, 0], reach: 0.2 } });
    const line = at("0, 0", { kind: "Segment", a: "0, -2", b: "0, 2" });
    return [
      [0.3, 1.05, 3.1, 3.3].map((x) => pick(disc("1.75, 0", "1.25"), x)),
      [0, 0.4].map((x) => pick(disc("0, 0", "0.3"), x)),
      [0.1, 0.3].map((x) => pick(line, x)),
    ];
  });
  assert.deepEqual(picks, [[0, 1, 1, null], [1, 0], [1, 0]]);
});

onDesktop("typed points are kept for another kind, and a missing picture says why", "pairs", async (visitor) => {
  const outline = "−1,−1  1,−1  0,0  1,1  −1,1";
  await visitor.type("#shape-a", { vertices: outline, position: "0, 0", degrees: "0" });
  await visitor.until("#error", /concave/);
  await visitor.type("#shape-a", { kind: "Polygon" });
  assert.equal(await visitor.page.inputValue("#shape-a [name=outline]"), outline);
  await visitor.type("#shape-b", { kind: "Ellipse", half_extents: "1, 2", position: "−2.5, 0", degrees: "0" });
  assertNear(await visitor.number("#distance"), 0.5);
  assert.match(await visitor.text("#step-text"), /choose ConvexPolygon/);
});

onDesktop("shapes that touch but for rounding are said to touch", "pairs", async (visitor) => {
  await visitor.page.click("text=Resting");
  for (const degrees of ["90", "180", "270"]) {
    await visitor.type("#shape-b", { degrees });
    assert.equal(await visitor.text("#distance"), "0.000");
    assert.match(await visitor.text("#verdict"), /^They just touch.*of 0.000, 0.000.$/);
  }
  await visitor.type("#shape-b", { position: "0.5, 0.749999999999" });
  assert.equal(await visitor.text("#distance"), "−1.0e−12");

  await visitor.page.click("nav >> text=Planner");
  for (const position of ["4, 4.6", "4, 0.7", "1.2, 4"]) {
    await visitor.type("#robot", { position, degrees: "0" });
    const said = await Promise.all(["#clearance", "#collides", "#is-blocked"].map((it) => visitor.text(it)));
    assert.deepEqual(said, ["0.000", "just touches", "is on the edge"]);
  }
});

onDesktop("a case is shared by its address", "pairs", async (visitor) => {
  const { page } = visitor;
  await visitor.type("#shape-a", { kind: "Circle", radius: "0.25", position: "+1e+0, 0" });
  await visitor.type("#shape-b", { kind: "Chain", points: "[3, -1],\n[3, 1]", position: "0, 0", degrees: "0" });
  await page.fill("#margin", "7");
  await page.waitForURL(/margin=7/);
  await site.visit(page.url().split("#")[1], PHONE, async (friend) => {
    assert.equal(await friend.text("#distance"), "1.750");
    assert.equal(await friend.text("#test"), await visitor.text("#test"));
  });

  await page.click("nav >> text=Planner");
  await visitor.type("#robot", { position: "6.65, 5.2", degrees: "90" });
  await page.waitForURL(/#planner.*degrees=90/);
  await page.reload();
  await visitor.until("#clearance", /^0.250$/);

  await page.goto(`${site.address}#pairs?a.kind=constructor`);
  await visitor.until("#error", /a.kind to be one of Point, Circle/);
  await page.goto(`${site.address}#pairs?a.kind=Point&b.kind=Circle&b.radius=<b>big</b>`);
  await visitor.until("#error", /"<b>big<\/b>", which is not a number/);
  await page.goto(`${site.address}#pairs?a.kind=Point&b.kind=Circle&b.position=2,0&b.colour=red`);
  await visitor.until("#distance", /^1.100$/);
});

test("a failed download is not blamed on the browser", async () => {
  const page = await site.browser.newPage();
  await page.route("**/playground.wasm", (route) => route.fulfill({ status: 503 }));
  await page.goto(site.address);
  assert.match(await page.locator("#error:visible").textContent(), /^The download of playground.wasm failed \(503/);
  await page.close();
});

onDesktop("building leaves no body in the ground, beyond a wall or in a sealed cave", "pairs", async ({ page }) => {
  const strokes = [
    [[0.2, 0.4], [0.8, 0.4]],
    ...[0.52, 0.48, 0.44, 0.4, 0.36].map((y) => [[0.35, y], [0.65, y]]),
    [[0, 0.3], [0, 0.55]],
    [[1, 0.55], [1, 0.3]],
  ];
  const moves = [{ steps: 300 }, ...strokes.map(([from, to]) => ({ build: { from, to, radius: 0.028 }, steps: 40 }))];
  for (const report of await page.evaluate(playPile, { bodies: 2000, moves, level: 0.26 })) {
    assert.deepEqual(report, { inGround: 0, outside: 0, belowLevel: 0 });
  }

  const clear = { dig: { from: [0, 0], to: [1, 0], radius: 0.5 }, steps: 300 };
  const onFloor = { build: { from: [0.1, 0.02], to: [0.9, 0.02], radius: 0.028 }, steps: 120 };
  for (const report of await page.evaluate(playPile, { bodies: 500, moves: [clear, onFloor], level: 0 })) {
    assert.deepEqual(report, { inGround: 0, outside: 0, belowLevel: 0 });
  }
});

onDesktop("a thin floor holds 10,000 bodies that fall on it", "pairs", async ({ page }) => {
  // The ground is 151 m wide, so half a metre is left of it. It is low, so the bodies fall far.
  const [level, half] = [0.02, 0.25 / 151];
  const dig = (y) => ({ dig: { from: [0, y], to: [1, y], radius: 0.2 } });
  const moves = [dig(level - half - 0.2), { ...dig(level + half + 0.2), steps: 420 }];
  const [, report] = await page.evaluate(playPile, { bodies: 10000, moves, level });
  assert.deepEqual(report, { inGround: 0, outside: 0, belowLevel: 0 });
});

onBoth("the pile lands, is timed, and its ground is dug and built", "pile", async (visitor) => {
  const { page } = visitor;
  assert.equal(await visitor.number("#body-count"), 2000);
  await page.selectOption("#bodies", "500");
  await visitor.until("#touching-count", /\d{3}/);
  await page.click("#pause");
  for (const stage of ["update", "solve", "draw"]) assert((await visitor.number(`#time-${stage}`)) > 0);

  const ground = await visitor.see("#pile-world", EARTH);
  const width = ground.right - ground.left;
  const stroke = [0.2, 0.7].map((share) => [ground.left + share * width, ground.bottom - 0.25 * width]);
  await visitor.drag(...stroke);
  const dug = await visitor.see("#pile-world", EARTH);
  assert(dug.count < 0.95 * ground.count);
  await page.check("[value=build]");
  await visitor.see("#pile-world", EARTH).then(({ bottom }) => stroke.forEach((end) => (end[1] += bottom - ground.bottom)));
  await visitor.drag(...stroke);
  assert((await visitor.see("#pile-world", EARTH)).count > 0.98 * ground.count);
});

onBoth("the robot is dragged, and its space changes as it turns", "planner", async (visitor) => {
  await visitor.type("#robot", { position: "6.65, 5.2", degrees: "90" });
  assertNear(await visitor.number("#clearance"), 1.3 / 2 - 0.4);
  assert.deepEqual([await visitor.text("#collides"), await visitor.text("#is-blocked")], ["is free", "is in the clear"]);
  const upright = await visitor.see("#planner-space", YELLOW);
  await visitor.page.fill("#heading", "0");
  assert.deepEqual([await visitor.text("#collides"), await visitor.text("#is-blocked")], ["collides", "is in the yellow"]);
  assert(Math.abs((await visitor.see("#planner-space", YELLOW)).count / upright.count - 1) > 0.02);

  await visitor.type("#robot", { position: "6.5, 3" });
  const robot = await visitor.see("#planner-world", BLUE);
  await visitor.drag([robot.left + 8, robot.middle[1]], [robot.left + 8, robot.middle[1] - 25]);
  const [x, y] = (await visitor.page.inputValue("#robot [name=position]")).split(",").map(Number);
  assert(x === 6.5 && y > 3.4);
  assertNear(await visitor.number("#clearance"), 5 - y - 0.4);
});

onDesktop("the spin stops for a heading that is typed or turned", "planner", async (visitor) => {
  const { page } = visitor;
  const degrees = () => page.inputValue("#robot [name=degrees]");
  await page.click("#spin");
  await page.waitForFunction(() => document.querySelector("#robot [name=degrees]").value !== "70");
  await visitor.type("#robot", { degrees: "0" });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.deepEqual([await degrees(), await visitor.text("#spin")], ["0", "Spin"]);

  const robot = await visitor.see("#planner-world", BLUE);
  await visitor.hold([robot.right - 8, robot.middle[1]], async (move) => {
    await page.$eval("#spin", (it) => it.click());
    await move([robot.left - 40, robot.middle[1]]);
  });
  assertNear(Math.abs(Number(await degrees())), 180, 2);
  assert.equal(await visitor.text("#spin"), "Spin");
});

onPhone("a swipe on the configuration space scrolls, and a tap or a drag moves the point", "planner", async (visitor) => {
  const { page } = visitor;
  const position = () => page.inputValue("#robot [name=position]");
  const { middle } = await visitor.see("#planner-space", BLUE);
  await visitor.drag(middle, [middle[0], middle[1] - 30]);
  const dragged = await position();
  assert(Number(dragged.split(",")[1]) > 3.8, dragged);

  await page.tap("#planner-space", { position: { x: 90, y: 90 } });
  const [tapped, before] = [await position(), await page.evaluate(() => scrollY)];
  assert.notEqual(tapped, dragged);
  await visitor.drag([middle[0] + 60, middle[1]], [middle[0] + 60, middle[1] - 120]);
  await page.waitForFunction((before) => scrollY > before + 50, before);
  assert.equal(await position(), tapped);
});

onPhone("verdicts and buttons are in view with their pictures", "planner", async (visitor) => {
  await visitor.assertInView("#heading", "#planner-world", "#collides", "#is-blocked");
  await visitor.page.$eval("#planner-space", (it) => it.scrollIntoView(false));
  await visitor.assertInView("#planner-space", "#collides", "#is-blocked");
  await visitor.page.click("nav >> text=Pile");
  await visitor.page.waitForSelector("#pile");
  await visitor.assertInView("#pile-world", "#pause", "#drop");
});

onBoth("the eye is dragged, and sees as far as its range and the walls allow", "senses", async (visitor) => {
  await visitor.page.fill("#range", "0.5");
  assertNear(await visitor.number("#area"), Math.PI / 4, 0.015);
  const disc = await visitor.see("#senses-world", YELLOW);
  const pixels = disc.right - disc.left;
  // From (6.6, 4) to the middle of the wall between the rooms, at (4.6, 5.2).
  await visitor.drag(disc.middle, [disc.middle[0] - 2 * pixels, disc.middle[1] - 1.2 * pixels]);
  assert.equal(await visitor.text("#corners"), "0");
});

onBoth("the hero runs through the tunnel to a coin, jumps, and starts again", "platformer", async (visitor) => {
  const { page } = visitor;
  const hold = async (key, action, meanwhile) => {
    if (visitor.usesTouch) {
      const { x, y } = await page.locator(`[data-action=${action}]`).boundingBox();
      return visitor.hold([x + 20, y + 20], meanwhile);
    }
    await page.keyboard.down(key);
    await meanwhile();
    await page.keyboard.up(key);
  };
  // The floor is 1 high, and the hero stands half its height and a skin above it.
  await visitor.until("#position", /^1.60, 1.51$/);
  assert.equal(await visitor.text("#floor"), "tile map");
  await hold("Space", "jump", () => visitor.until("#floor", /none/));
  await visitor.until("#position", /^1.60, 1.51$/);
  await hold("ArrowRight", "right", () => visitor.until("#coins", /^1 of/));
  await visitor.until("#velocity", /^0.0,/);
  await page.click("#restart");
  await visitor.until("#coins", /^0 of/);
  await hold("KeyA", "left", () => visitor.until("#position", /^1.36,/));
});

onPhone("the pad is in view sideways, and a thumb slides from right to left", "platformer", async (visitor) => {
  await visitor.assertInView("#platformer-world", ".pad");
  const [left, right] = await Promise.all(["left", "right"].map((it) => visitor.page.locator(`[data-action=${it}]`).boundingBox()));
  await visitor.hold([right.x + 20, right.y + 20], async (move) => {
    await visitor.until("#velocity", /^5.0,/);
    await move([left.x + 20, left.y + 20]);
    await visitor.until("#position", /^1.36,/);
  });
}, SIDEWAYS);

/** Plays by the keys, faster than the screen does. This runs in the page. */
async function playPlatformer() {
  const { Platformer } = await import("./platformer.js");
  const game = new Platformer();
  const until = (actions, isDone) => {
    for (let step = 0; step < 2000; step++) {
      game.held = new Map(Object.entries(actions(game.frame)));
      game.tick(1 / 60);
      if (isDone(game.frame)) return game.frame;
    }
    throw new Error(`the hero is stuck at ${game.frame.position}`);
  };
  // It leaves the quay when the ferry's stern, which goes from 18 to 21 and back, is at a place.
  const run = (place) => ({ floor, position: [x], things }) => {
    const corners = things.filter(({ name }) => name === "ferry").flatMap(({ picture }) => picture.rings[0]);
    const stern = Math.min(...corners.map(([x]) => x));
    const waits = floor?.name === "ferry" ? x > stern + 1.4 && stern < 20.9 : x > 17.4 && x < 18 && Math.abs(stern - place) > 0.1;
    return waits ? [] : ["right"];
  };
  until(run(21), ({ death }) => death);
  const message = document.getElementById("death");
  const death = message.checkVisibility() && message.textContent;
  until(run(18), ({ position }) => position[0] > 38);
  let steps = 0;
  const dropped = until(() => ["drop"], () => ++steps > 60);
  game.frame.position[1] = 12;
  game.draw();
  return { floor: dropped.floor?.name, death, headroom: game.view.toScreen([0, 12.5])[1] };
}

onDesktop("the dunes do not open, a death is announced, and the camera rises", "platformer", async ({ page }) => {
  const { floor, death, headroom } = await page.evaluate(playPlatformer);
  assert.deepEqual([floor, death], ["dunes", "You fell. Back to the start."]);
  assert(headroom > 0);
});
