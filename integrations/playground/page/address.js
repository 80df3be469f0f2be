// The address of the page, which names a tab and may hold its case: `#pairs?margin=0.25&a.kind=Circle`.

/** In milliseconds. Browsers refuse to change an address for each frame of a drag. */
const DELAY = 200;
let pending;

export function readAddress() {
  clearTimeout(pending);
  const [name, ...query] = location.hash.slice(1).split("?");
  return { name, fields: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Puts the case of the open tab in the address, and in the link that leads back to the tab. */
export function writeAddress(fields) {
  const link = document.querySelector("nav [aria-current]");
  link.hash = `${link.dataset.tab}?${new URLSearchParams(fields)}`;
  clearTimeout(pending);
  pending = setTimeout(() => history.replaceState(null, "", link.hash), DELAY);
}
