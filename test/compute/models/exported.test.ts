import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { openExported } from '../../../core/compute/models/exported-network.ts';
import { downloadedModelsFolder } from '../../../core/compute/models/model.ts';
import { loadTransformers } from '../../../core/compute/models/transformers.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { serveHub } from '../../support/hub.ts';
import { blotches } from '../../support/photos.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

const CPU = { provider: 'cpu', threads: 1 };

function cachedModel() {
  const name = `boxwood-test/clip-${process.pid}`;
  const cached = join(downloadedModelsFolder(), name);
  onTestFinished(() => rmSync(cached, { recursive: true, force: true }));
  return { name, cached };
}

async function colourOf(name, text, context = silentContext()) {
  const network = await openExported(name, 'text', CPU, context);
  return Array.from((await network.run([text]).finally(() => network.close())).vectors.data);
}

test('only the tower in use is fetched, and a load works after a failed one and a cancelled one', async () => {
  const [{ name }, folder, cancel, asked] = [cachedModel(), writeTinyClip(tempFolder()), new AbortController(), []];
  let trouble = 'tokenizer_config.json';
  await serveHub(({ url }, response) => {
    const file = url.replace(`/${name}/resolve/main/`, '');
    asked.push(file);
    if (file === trouble) return file.endsWith('.onnx') ? cancel.abort() : response.writeHead(503).end();
    if (!existsSync(join(folder, file))) return response.writeHead(404).end();
    response.end(readFileSync(join(folder, file)));
  });
  expect((await failureOf(colourOf(name, 'red'))).message).toMatch(/tokenizer_config\.json: the server answered 503/);
  trouble = 'onnx/text_model.onnx';
  const cancelled = colourOf(name, 'red', { ...silentContext(), signal: cancel.signal });
  await expect(cancelled).rejects.toMatchObject({ name: 'AbortError' });
  trouble = undefined;
  expect(await colourOf(name, 'green')).toEqual([0, 1, 0]);
  expect(new Set(asked)).toEqual(
    new Set(['config.json', 'tokenizer_config.json', 'tokenizer.json', 'onnx/text_model.onnx']),
  );
});

test('a model that the first release cached loads offline', async () => {
  const { name, cached } = cachedModel();
  cpSync(writeTinyClip(tempFolder()), cached, { recursive: true });
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await colourOf(name, 'blue')).toEqual([0, 0, 1]);
});

test("photos have the pixels that the first release's decoder gave", async () => {
  const network = await openExported(writeTinyClip(tempFolder()), 'image', CPU, silentContext());
  onTestFinished(() => network.close());
  for (const photo of [
    blotches(1).jpeg(),
    blotches(2).withIccProfile('p3').jpeg(),
    blotches(3).withMetadata({ orientation: 6 }).jpeg(),
    blotches(4).toColourspace('b-w').jpeg(),
    blotches(5).toColourspace('cmyk').jpeg(),
    blotches(6).ensureAlpha(0.5).png(),
    blotches(7).toColourspace('rgb16').png(),
  ]) {
    const bytes = await photo.toBuffer();
    const [ours, theirs] = [
      await network.prepare(bytes),
      await loadTransformers().RawImage.fromBlob(new Blob([bytes])),
    ];
    expect([ours.size, Buffer.compare(Buffer.from(ours.data), Buffer.from(theirs.rgb().data))]).toEqual([
      theirs.size,
      0,
    ]);
  }
});
