// A browser's first page of 100,000 photos, through a tunnel that adds 100 ms to each round trip. Each run has a new
// server and a new browser profile, and no thumbnail is cached. The photos are links to COCO's in the real data.
import { copyFileSync, linkSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatBytes, formatCount } from '../../core/base/wording.ts';
import { runOperation } from '../../core/operations/run.ts';
import { THUMBNAIL_FOLDER } from '../../core/tools/browsing/sample-photos.ts';
import { launchChromium } from '../support/chromium.ts';
import { realDataFolder } from '../support/prerequisites.ts';
import { startServer, startTunnel } from '../support/server.ts';
import { cachedInput } from './harness.ts';

const [PHOTOS, ROUND_TRIP_MS, RUNS] = [100_000, 100, 5];
/** A laptop's, where each tile takes twice its size in pixels. */
const SCREEN = { viewport: { width: 1440, height: 800 }, deviceScaleFactor: 2 };

export default async function* (scratch) {
  const photos = cachedInput(`coco-links-${PHOTOS}`, writeLinks);
  const { path: dataset } = await runOperation('dataset create', { sources: [photos], out: join(scratch, 'dataset') });
  for (const [name, path] of Object.entries({ 'a dataset': dataset, 'a folder that is still being read': photos })) {
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await firstPage(join(scratch, `${name} ${run}`), path));
    const sorted = runs.toSorted((a, b) => a.seconds - b.seconds);
    const { seconds, bytes, tiles } = sorted[RUNS >> 1];
    const note = `${tiles} photos in sight, ${formatBytes(bytes)} moved, ${sorted.at(-1).seconds.toFixed(2)} s at worst`;
    yield { work: `First page of ${formatCount(PHOTOS)} photos, ${name}`, ours: { seconds }, note };
  }
}

function writeLinks(folder) {
  const source = join(realDataFolder, 'coco-val2017-tiny');
  const names = readdirSync(source, { recursive: true }).filter((name) => name.endsWith('.jpg'));
  const at = (number) => join(folder, `${String(number).padStart(6, '0')}.jpg`);
  names.forEach((name, number) => copyFileSync(join(source, name), at(number)));
  for (let number = names.length; number < PHOTOS; number++) linkSync(at(number % names.length), at(number));
}

async function firstPage(home, path) {
  mkdirSync(home);
  rmSync(THUMBNAIL_FOLDER, { recursive: true, force: true });
  const endings = [];
  const defer = (ending) => endings.push(ending);
  try {
    const browser = await launchChromium();
    defer(() => browser.close());
    const page = await (await browser.newContext(SCREEN)).newPage();
    const { port, token } = await startServer(home, ['--port', '0', path], defer);
    const tunnel = await startTunnel(port, defer, ROUND_TRIP_MS);
    await page.goto(`http://127.0.0.1:${tunnel.port}/?token=${token}`, { waitUntil: 'commit' });
    const shown = await page.evaluate(untilDrawn);
    // What lies just out of sight counts too.
    await page.waitForTimeout(1000);
    return { ...shown, bytes: tunnel.bytes };
  } finally {
    for (const ending of endings.reverse()) await ending();
  }
}

/** Runs in the page, whose clock starts with its navigation. */
async function untilDrawn() {
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  for (;;) {
    const all = [...document.querySelectorAll('main [role=option]')];
    const tiles = all.filter((tile) => tile.getBoundingClientRect().top < innerHeight);
    const isWhole = tiles.length > 0 && tiles.every((tile) => tile.querySelector('img')?.naturalWidth);
    await drawn();
    if (isWhole) return { seconds: performance.now() / 1000, tiles: tiles.length };
  }
}
