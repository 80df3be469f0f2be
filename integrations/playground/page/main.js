// Loads the crate, and runs the tab that the address names.
//
// A tab has `draw()`, and may have `tick(seconds)`, which is called for each frame of the screen.
// One whose case can be shared has `load(fields)`, which takes it from the address.

import { readAddress } from "./address.js";
import { load } from "./crate.js";
import { $, attempt, showError } from "./page.js";
import { Pairs } from "./pairs.js";
import { Pile } from "./pile.js";
import { Planner } from "./planner.js";
import { Platformer } from "./platformer.js";
import { Senses } from "./senses.js";

const TABS = { pairs: Pairs, pile: Pile, platformer: Platformer, planner: Planner, senses: Senses };
const opened = {};
let tab;

function open() {
  const address = readAddress();
  const name = Object.hasOwn(TABS, address.name) ? address.name : "pairs";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.tab === name ? "page" : null;
  scrollTo(0, 0);
  attempt(() => {
    tab = opened[name] ??= new TABS[name]();
    if (Object.keys(address.fields).length) tab.load?.(address.fields);
    tab.draw();
  });
}

function tick(before, now) {
  requestAnimationFrame((next) => tick(now, next));
  try {
    tab?.tick?.((now - before) / 1000);
  } catch (error) {
    showError(error.message);
  }
}

try {
  await load().finally(() => ($("loading").hidden = true));
  open();
  addEventListener("hashchange", open);
  addEventListener("resize", () => attempt(() => tab.draw()));
  requestAnimationFrame((now) => tick(now, now));
} catch (error) {
  showError(error.message);
}
