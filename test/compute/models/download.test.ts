import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { modelFile } from '../../../core/compute/models/model-files.ts';
import { kernels } from '../../../core/native/kernels.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { serve, serveHub } from '../../support/hub.ts';

// From the real cache.
beforeAll(() => void kernels());

const SIZE = 1 << 20;
const bytesOf = (seed) => createHash('shake128', { outputLength: SIZE }).update(seed).digest();
const [FIRST, SECOND] = [bytesOf('first'), bytesOf('second')];
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** It answers as `file` says at that moment. After `stopAt` bytes it stalls, or with `drops` hangs up. */
function answering(file, starts = []) {
  return ({ headers }, response) => {
    const { bytes, stopAt = Infinity, drops, ignoresRange } = file;
    const start = ignoresRange ? 0 : Number(/\d+/.exec(headers.range ?? '0')[0]);
    starts.push(start);
    if (start >= bytes.length) return response.writeHead(416).end();
    const range = start > 0 && { 'content-range': `bytes ${start}-${bytes.length - 1}/${bytes.length}` };
    response.writeHead(range ? 206 : 200, { 'content-length': bytes.length - start, ...range, ...file.headers });
    if (start + stopAt >= bytes.length) return response.end(bytes.subarray(start));
    response.write(bytes.subarray(start, start + stopAt), () => drops && response.socket.end());
  };
}

async function startHub(handle, environment) {
  const home = tempFolder();
  await serveHub(handle, { BOXWOOD_HOME: home, HF_HUB_CACHE: join(home, 'hub'), ...environment });
  return { home, cached: () => readdirSync(join(home, 'models/a/b')) };
}

const fetchWeights = (context) => modelFile('a/b', 'weights', { ...silentContext(), ...context });
const fetchedHash = async (context) => sha256(readFileSync(await fetchWeights(context)));

/** The server stalls halfway, so this ends only if a cancel does not wait for it. */
async function cancelHalfway(file) {
  const cancel = new AbortController();
  file.stopAt = SIZE / 2;
  const progress = ({ done }) => done === SIZE / 2 && setImmediate(() => cancel.abort());
  await expect(fetchWeights({ signal: cancel.signal, progress })).rejects.toMatchObject({ name: 'AbortError' });
  file.stopAt = undefined;
}

test('a cancelled download goes on where it stopped, shows its progress, and leaves only the file', async () => {
  const [file, starts, seen] = [{ bytes: FIRST }, [], []];
  const { cached } = await startHub(answering(file, starts));
  await cancelHalfway(file);
  expect(cached()).not.toContain('weights');
  expect(await fetchedHash({ progress: (update) => seen.push(update) })).toBe(sha256(FIRST));
  expect(seen.at(-1)).toEqual({ stage: 'Downloading a/b: weights', done: SIZE, total: SIZE, unit: 'bytes' });
  await fetchWeights();
  expect([starts, cached()]).toEqual([[0, SIZE / 2 - 65_536], ['weights']]);
});

test.for([
  ['the server ignores ranges', { ignoresRange: true }],
  ['other bytes have taken its place', { bytes: SECOND }],
  ['only its start has changed', { bytes: Buffer.concat([Buffer.of(1), FIRST.subarray(1)]), headers: { etag: '"2"' } }],
  ['it has grown', { bytes: Buffer.concat([Buffer.of(1), FIRST.subarray(1), SECOND]) }],
  ['it is now shorter than the part', { bytes: SECOND.subarray(0, 1000) }],
])('the whole file is fetched again if %s', async ([, change]) => {
  const file = { bytes: FIRST, headers: { etag: '"1"' } };
  await startHub(answering(file));
  await cancelHalfway(file);
  Object.assign(file, change);
  expect(await fetchedHash()).toBe(sha256(file.bytes));
});

test('a connection that keeps breaking is made again, unless it gets no further', async () => {
  const file = { bytes: FIRST, stopAt: SIZE / 4, drops: true, ignoresRange: true };
  const { cached } = await startHub(answering(file));
  expect(await failureOf(fetchWeights())).toMatchObject({ code: 'unavailable' });
  expect(cached()).not.toContain('weights');
  file.ignoresRange = false;
  expect(await fetchedHash()).toBe(sha256(FIRST));
});

test.for([
  ['SHA-256', sha256(FIRST)],
  ["git's SHA-1", createHash('sha1').update(`blob ${SIZE}\0`).update(FIRST).digest('hex')],
])("the hub's %s is checked, and its token does not follow a redirect to another host", async ([, checksum]) => {
  const [file, tokens] = [{ bytes: SECOND }, {}];
  const storage = await serve((request, response) => {
    tokens.storage = request.headers.authorization;
    answering(file)(request, response);
  });
  const redirect = ({ url, headers }, response) => {
    if (url !== '/moved') return response.writeHead(307, { location: '/moved' }).end();
    tokens.hub = headers.authorization;
    response.writeHead(302, { location: storage, 'x-linked-etag': `"${checksum}"` }).end();
  };
  const { cached } = await startHub(redirect, { HF_TOKEN: 'test' });
  expect((await failureOf(fetchWeights())).message).toContain('checksum');
  expect(cached()).toEqual([]);
  file.bytes = FIRST;
  expect(await fetchedHash()).toBe(sha256(FIRST));
  expect(tokens).toEqual({ hub: 'Bearer test', storage: undefined });
});

test.for([{ 'content-type': 'text/html' }, {}])('a web page is never cached, with headers %j', async (headers) => {
  const { cached } = await startHub(answering({ bytes: Buffer.from('\n<!DOCTYPE html><p>Log in'), headers }));
  expect((await failureOf(fetchWeights())).message).toContain('the server sent a web page');
  expect(cached()).toEqual([]);
});

test('ranks that start together fetch the file once', async () => {
  const starts = [];
  await startHub(answering({ bytes: FIRST }, starts));
  expect(await Promise.all([fetchedHash(), fetchedHash(), fetchedHash()])).toEqual(Array(3).fill(sha256(FIRST)));
  expect(starts).toEqual([0]);
});

test('an absent file is told from a refused model and a failing server, and is remembered for offline use', async () => {
  let status = 401;
  await startHub((_, response) => response.writeHead(status).end());
  expect(await failureOf(fetchWeights())).toMatchObject({ code: 'not-found', hint: expect.stringContaining('TOKEN') });
  status = 503;
  expect((await failureOf(fetchWeights())).message).toContain('answered 503');
  status = 404;
  expect(await fetchWeights()).toBeUndefined();
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await fetchWeights()).toBeUndefined();
  expect((await failureOf(modelFile('a/b', 'other', silentContext()))).message).toContain('HF_HUB_OFFLINE is set');
});

test("folders, the first release's caches and Hugging Face's cache need no hub", async () => {
  const starts = [];
  const { home } = await startHub(answering({ bytes: FIRST }, starts));
  const plant = (file, text = '') => {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text);
    return join(home, file);
  };
  plant('hub/models--a--b/refs/main', 'abc');
  for (const [name, file, folder] of [
    ['a/b', 'onnx/model.onnx', 'models/a/b'],
    ['bert-tiny', 'vocab.txt', 'tokenizers/google-bert--bert-tiny'],
    ['a/b', 'config.json', 'hub/models--a--b/snapshots/abc'],
    [join(home, 'mine'), 'config.json', 'mine'],
  ]) {
    const path = plant(join(folder, file));
    expect(await modelFile(name, file, silentContext())).toBe(path);
  }
  expect(await modelFile(join(home, 'mine'), 'other', silentContext())).toBeUndefined();
  expect(await failureOf(modelFile(join(home, 'gone'), 'other', silentContext()))).toMatchObject({ code: 'not-found' });
  expect(starts).toEqual([]);
});

async function startLoggedInHub(saved, environment) {
  const [home, tokens] = [tempFolder(), []];
  writeFileSync(join(home, 'token'), saved);
  const handle = ({ headers }, response) => (tokens.push(headers.authorization), response.end('weights'));
  await startHub(handle, { HOME: home, HF_HOME: home, HF_TOKEN_PATH: '', ...environment });
  return tokens;
}

test.for([
  [{}, 'Bearer saved'],
  [{ HF_HOME: '~' }, 'Bearer saved'],
  [{ HF_HOME: '~/other', HF_TOKEN_PATH: '~/token' }, 'Bearer saved'],
  [{ HF_TOKEN: 'given\r\n' }, 'Bearer given'],
  [{ HUGGING_FACE_HUB_TOKEN: 'older' }, 'Bearer older'],
  [{ HF_HUB_DISABLE_IMPLICIT_TOKEN: '1' }, undefined],
  [{ HF_HOME: '~/other' }, undefined],
])('after "hf auth login", %o sends %s', async ([environment, sent]) => {
  const tokens = await startLoggedInHub('saved\n', environment);
  await fetchWeights();
  expect(tokens).toEqual([sent]);
});

test('a token that cannot be sent is not shown either', async () => {
  await startLoggedInHub('secret\nsecond line');
  const { message } = await failureOf(fetchWeights());
  expect(message).toMatch(/token is not one word$/);
  expect(message).not.toContain('secret');
});
