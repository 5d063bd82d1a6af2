// What differs on a Mac, against stand-ins.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../core/base/context.ts';
import { findDetector } from '../../core/compute/detectors/find-detector.ts';
import { openEmbedder, usualPooling } from '../../core/compute/models/embedder.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { shortenStrings } from '../../scripts/dist/runtime.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';
import { serveHub } from '../support/hub.ts';

test('a patched binary for macOS is signed again, after the patch', () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'codesign'), '#!/bin/sh\nprintf %s "$1 $2 $3" >> "$4"\n', { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const patched = (content) => {
    const path = join(folder, 'library');
    writeFileSync(path, content, 'latin1');
    shortenStrings(path, '/home/me', '/etc');
    return readFileSync(path, 'latin1');
  };
  expect(patched('\xcf\xfa\xed\xfe/home/me/ssl\0')).toBe('\xcf\xfa\xed\xfe/etc/ssl\0\0\0\0\0--force --sign -');
  expect(patched('\xcf\xfa\xed\xfe/usr\0')).toBe('\xcf\xfa\xed\xfe/usr\0');
  expect(patched('\x7fELF/home/me/ssl\0')).toBe('\x7fELF/etc/ssl\0\0\0\0\0');
});

test('an Intel Mac is refused a model before anything is downloaded', async () => {
  const [home, requests, context] = [tempFolder(), [], silentContext()];
  const hub = ({ url }, response) => response.writeHead(404).end(void requests.push(url));
  await serveHub(hub, { BOXWOOD_HOME: home, HF_HUB_CACHE: home });
  const { platform, arch } = process;
  Object.defineProperties(process, { platform: { value: 'darwin' }, arch: { value: 'x64' } });
  onTestFinished(() => void Object.defineProperties(process, { platform: { value: platform }, arch: { value: arch } }));
  for (const use of [
    ensureTransformers,
    () => usualPooling('facebook/dinov2-small', 'image', context),
    () => openEmbedder({ name: 'Xenova/all-MiniLM-L6-v2', pooling: 'mean' }, 'text', { provider: 'cpu' }, context),
    () => findDetector({ model: 'facebook/detr-resnet-50' }, context),
  ]) {
    const message = expect.stringMatching(/^Models cannot run on an Intel Mac.*"boxwood serve"/);
    expect(await failureOf(use)).toMatchObject({ code: 'setup-failed', message });
  }
  expect([requests, readdirSync(home)]).toEqual([[], []]);
});
