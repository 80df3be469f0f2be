// The served page in headless Chromium, and a visitor's hands and eyes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const DESKTOP = { viewport: { width: 1360, height: 800 } };
export const PHONE = { viewport: { width: 360, height: 740 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

export const SIDEWAYS = { ...PHONE, viewport: { width: 720, height: 360 } };

export class Site {
  async start() {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
    assert(executablePath, "put chromium on the PATH, or name it in $CHROMIUM");
    this.browser = await chromium.launch({ executablePath });

    const serve = fileURLToPath(new URL("../serve", import.meta.url));
    this.server = spawn(serve, ["--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
    for await (const line of createInterface(this.server.stdout)) {
      this.address = line.match(/http:\S+/)?.[0];
      if (this.address) return;
    }
    assert.fail("`serve` gave no address");
  }

  async stop() {
    this.server?.kill();
    await this.browser?.close();
  }

  /** Opens a tab for `use`. An uncaught error fails it, and so does a request to another site. */
  async visit(tab, device, use) {
    const page = await this.browser.newPage({ ...device, permissions: ["clipboard-read", "clipboard-write"] });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(this.address) || faults.push(request.url()));
    try {
      await page.goto(`${this.address}#${tab}`);
      await page.waitForSelector(`#${tab.split("?")[0]}`);
      await use(new Visitor(page, Boolean(device.hasTouch)));
      assert.deepEqual(faults, []);
      assert(await page.isHidden("#error"), await page.textContent("#error"));
    } finally {
      await page.close();
    }
  }
}

class Visitor {
  constructor(page, usesTouch) {
    Object.assign(this, { page, usesTouch });
  }

  text(selector) {
    return this.page.textContent(selector);
  }

  async number(selector) {
    return Number((await this.text(selector)).replace("−", "-").replace(",", ""));
  }

  until(selector, pattern) {
    return this.page.locator(selector, { hasText: pattern }).waitFor();
  }

  /** Fills in an editor. */
  async type(editor, { kind, ...fields }) {
    if (kind) await this.page.selectOption(`${editor} select`, kind);
    for (const [name, value] of Object.entries(fields)) await this.page.fill(`${editor} [name=${name}]`, value);
  }

  /** The box on the screen around the pixels of a canvas that have a colour, and how many they are. */
  async see(canvas, color) {
    await this.page.locator(canvas).scrollIntoViewIfNeeded();
    return this.page.$eval(canvas, pixelsOf, color);
  }

  /** Fails unless all of these are wholly on the screen together. */
  async assertInView(...selectors) {
    for (const selector of selectors) {
      const { y, height } = await this.page.locator(selector).boundingBox();
      assert(y >= -1 && y + height <= this.page.viewportSize().height + 1, `${selector} is from ${y} to ${y + height}`);
    }
  }

  async drag(from, to) {
    const places = [0.25, 0.5, 0.75, 1].map((share) => from.map((it, axis) => it + share * (to[axis] - it)));
    await this.hold(from, async (move) => {
      for (const place of places) await move(place);
    });
  }

  /** Keeps a finger or the mouse down during `meanwhile`, which gets a function that moves it. */
  async hold([x, y], meanwhile) {
    const { page } = this;
    if (this.usesTouch) {
      const session = await page.context().newCDPSession(page);
      const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
      await touch("touchStart", { x, y });
      await meanwhile(([x, y]) => touch("touchMove", { x, y }));
      await touch("touchEnd");
    } else {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await meanwhile((place) => page.mouse.move(...place));
      await page.mouse.up();
    }
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
}

/** This runs in the page. */
function pixelsOf(canvas, color) {
  const wanted = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const box = canvas.getBoundingClientRect();
  const seen = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity, count: 0 };
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    if (!wanted.every((value, channel) => Math.abs(data[4 * pixel + channel] - value) < 6)) continue;
    const x = box.left + ((pixel % canvas.width) * box.width) / canvas.width;
    const y = box.top + (Math.floor(pixel / canvas.width) * box.height) / canvas.height;
    [seen.left, seen.right] = [Math.min(seen.left, x), Math.max(seen.right, x)];
    [seen.top, seen.bottom] = [Math.min(seen.top, y), Math.max(seen.bottom, y)];
    seen.count++;
  }
  return { ...seen, middle: [(seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2] };
}
