import { expect, test } from "../e2e/fixtures";

const MESSAGES = 10_000;
const CHANNELS = 20;
const SCROLL_PX = 100;
const SCROLL_FRAMES = 1_200;

/** Short lines, paragraphs, lists and highlighted code, in turn. */
function body(index) {
  return [
    `Note ${index}: looks good to me.`,
    `Note ${index}: ${"The **retry** path now keeps its `cursor`, so nothing is sent twice. ".repeat(4)}`,
    `Note ${index}:\n- read the log\n- fix the [bug](https://example.test)\n- add a test`,
    `Note ${index}: thanks!`,
    `Note ${index}:\n\`\`\`rust\nfn main() {\n    let total: u64 = (1..=${index}).sum();\n    println!("{total}");\n}\n\`\`\``,
  ][index % 5];
}

async function fill(hub, channelId, count) {
  let next = 0;
  const writer = async () => {
    while (next < count) await hub.post(body(next++), { channelId });
  };
  await Promise.all(Array.from({ length: 16 }, writer));
}

function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  console.log(
    `${name}: median ${at(0.5)} ms, p99 ${at(0.99)} ms, worst ${at(1)} ms (n = ${sorted.length})`,
  );
}

/** From a click on a channel to just after the first frame that shows its newest message. */
function switchTo(page, channelId) {
  return page.evaluate(async (channelId) => {
    const link = document.querySelector(`nav a[href$="${channelId}"]`);
    const shown = () => {
      const log = document.querySelector("[role=log]");
      const row = [...(log?.querySelectorAll("article") ?? [])].at(-1);
      return (
        row?.textContent.endsWith(channelId) &&
        row.checkVisibility({ visibilityProperty: true }) &&
        row.getBoundingClientRect().bottom <= log.getBoundingClientRect().bottom
      );
    };
    const start = performance.now();
    link.click();
    do await new Promise(requestAnimationFrame);
    while (!shown());
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
  }, channelId);
}

/** The time between frames while scrolling up by a fixed distance each frame. */
function scrollUp(page) {
  return page.getByRole("log").evaluate(
    async (log, [distance, frames]) => {
      const times = [];
      let last = await new Promise(requestAnimationFrame);
      while (times.length < frames) {
        log.scrollTop -= distance;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
      }
      return times;
    },
    [SCROLL_PX, SCROLL_FRAMES],
  );
}

test("load size, channel switching and scrolling", async ({ hub, page }) => {
  await fill(hub, hub.all.id, MESSAGES);
  const channels = [];
  for (let index = 0; index < CHANNELS; index++) {
    const { id } = await hub.createChannel(`room-${index}`);
    await fill(hub, id, 100);
    channels.push(id);
  }
  for (const channelId of [hub.all.id, ...channels]) await hub.post(channelId, { channelId });

  await page.goto(hub.link);
  await expect(page.locator(".hljs-keyword").last()).toBeVisible();
  const files = await page.evaluate(async () => {
    await document.fonts.ready;
    const entries = ["navigation", "resource"].flatMap((type) =>
      performance.getEntriesByType(type),
    );
    return entries.map(({ name, encodedBodySize }) => [name, encodedBodySize]);
  });
  const kilobytes = (list) => (list.reduce((sum, [, bytes]) => sum + bytes, 0) / 1000).toFixed(0);
  const eager = files.filter(([name]) => !name.includes("highlight"));
  console.log(`load: ${kilobytes(eager)} KB, and ${kilobytes(files)} KB with the highlighter`);

  for (const visit of ["first visit", "return"]) {
    const times = [];
    for (const id of channels) times.push(await switchTo(page, id));
    report(`channel switch, ${visit}`, times);
  }

  await switchTo(page, hub.all.id);
  report("frames, scrolling while pages load", await scrollUp(page));

  await expect(async () => {
    await page.getByRole("log").evaluate((log) => (log.scrollTop = 0));
    await expect(page.getByRole("heading", { name: "Welcome to #all" })).toBeVisible({
      timeout: 50,
    });
  }).toPass({ intervals: [0] });
  const returns = [];
  for (const id of channels) {
    await switchTo(page, id);
    returns.push(await switchTo(page, hub.all.id));
  }
  report(`channel switch, to ${MESSAGES} loaded messages`, returns);
  report(`frames, scrolling ${MESSAGES} loaded messages`, await scrollUp(page));
});
