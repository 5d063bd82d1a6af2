import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { downloadedModelsFolder } from '../../core/compute/models/model.ts';
import { encodePng } from '../../core/formats/photos/png.ts';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { tempFolder } from '../support/files.ts';
import { writeTinyClip } from '../support/tiny-clip.ts';
import { openWindow } from './window.ts';

const MODEL = 'boxwood-test/tiny-clip';

const forgetModel = () => rmSync(join(downloadedModelsFolder(), MODEL), { recursive: true, force: true });

/** A hub on loopback that serves `folder` as the model. It stops halfway through the weights until `gate` resolves. */
async function startHub(folder) {
  const hub = { gate: undefined };
  const server = createServer(async ({ url }, response) => {
    const file = join(folder, url.replace(`/${MODEL}/resolve/main/`, ''));
    if (!existsSync(file)) return response.writeHead(404).end();
    const bytes = readFileSync(file);
    response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, bytes.length >> 1));
    if (file.endsWith('.onnx')) await hub.gate;
    response.end(bytes.subarray(bytes.length >> 1));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('HF_HUB_OFFLINE', '');
  onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
    forgetModel();
  });
  return hub;
}

test("a search shows its model's download, and warns for as long as its hits are in sight", async (context) => {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  ensureTransformers();
  const hub = await startHub(writeTinyClip(at('model')));
  mkdirSync(at('photos'));
  for (const [name, colour] of Object.entries({ red: [250, 40, 9], green: [9, 250, 40], blue: [40, 9, 250] })) {
    writeFileSync(at(`photos/${name}.png`), encodePng(4, 4, Uint8Array.from(Array(16).fill(colour).flat())));
  }
  await runOperation('vectors embed', { source: at('photos'), model: MODEL, out: at('store') });
  await runOperation('index build', { sources: [at('store')], out: at('colours'), metric: 'cosine' });
  rmSync(at('store'), { recursive: true });
  forgetModel();
  const download = Promise.withResolvers();
  hub.gate = download.promise;

  const { page, button, field, region, review } = await openWindow(context, folder, [at('colours')]);
  const progress = region('Work under way');
  await field('Text').fill('something blue');
  await button('Search').click();
  await progress.getByText(`Downloading ${MODEL}`).waitFor();
  await region('Query').getByText('The model is reading the text').waitFor();
  await review('query-progress');
  download.resolve();
  await progress.waitFor({ state: 'detached' });
  expect(await region('Hits of colours').getByRole('option').first().innerText()).toContain('blue.png');
  expect(
    await region('Warnings')
      .getByText(/store.? is gone since it was indexed/)
      .count(),
  ).toBe(1);
  await review('query-warning');

  await page
    .getByRole('button', { name: /^New: / })
    .first()
    .click();
  await region('Warnings').waitFor({ state: 'detached' });
  await page.keyboard.press('ControlOrMeta+[');
  await region('Warnings').getByRole('button', { name: 'Dismiss' }).click();
  await region('Warnings').waitFor({ state: 'detached' });
});
