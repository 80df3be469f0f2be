// What all the tabs need of the document.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Runs an action, and shows its error until the next action succeeds. */
export function attempt(action) {
  try {
    action();
    $("error").hidden = true;
  } catch (error) {
    showError(error.message);
  }
}

export function showError(message) {
  // The crate's messages mark code with backticks.
  const parts = message.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  $("error").replaceChildren(...parts);
  $("error").hidden = false;
}

/** A number to read at a glance. One that would round to 0 keeps its digits. */
export function short(number, decimals = 3) {
  const isPlain = number === 0 || (Math.abs(number) >= 10 ** -decimals && Math.abs(number) < 1e5);
  return (isPlain ? number.toFixed(decimals) : number.toExponential(1)).replaceAll("-", "−");
}

export function shortVector(vector, decimals = 3) {
  return vector.map((number) => short(Number(number.toFixed(decimals)), decimals)).join(", ");
}

/** Counts the steps of 1/60 s that are due, on a screen of any rate. */
export class Ticker {
  #owed = 0;

  /** A machine that is too slow to catch up takes `most` steps, and runs in slow motion. */
  due(seconds, most) {
    this.#owed += seconds * 60;
    const steps = Math.min(Math.round(this.#owed), most);
    this.#owed = Math.min(this.#owed - steps, 0.5);
    return steps;
  }
}
