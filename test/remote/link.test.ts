// Calls and jobs outlast the link.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { decodeMessage, encodeMessage } from '../../core/remote/protocol.ts';
import { boxwood, launcher } from '../support/cli.ts';
import { writeFeatureFolder } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { homeIn, linkTo, startServer, startTunnel } from '../support/server.ts';

test('a message arrives as a structured clone would', async () => {
  const anything = fc.anything({
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withDate: false,
    withBigInt: true,
  });
  const odd = [
    NaN,
    -Infinity,
    2 ** 53,
    0.1,
    2n ** 62n,
    3n,
    '😀',
    { 2: 'b', a: undefined },
    new Float32Array(9).subarray(1, 3),
  ];
  const survives = (payload) => {
    const sent = { type: 'event', name: '', payload };
    // JSON does not tell -0 from 0 either.
    expect.addEqualityTesters([(a, b) => (a === 0 && b === 0) || undefined]);
    expect(decodeMessage(encodeMessage(sent))).toEqual(structuredClone(sent));
  };
  survives(odd);
  const names = [...Object.getOwnPropertyNames(Object.prototype), 'toJSON', '\0', '\0"a"', '\ufeff', 'caf\udce9'];
  for (const name of names.flatMap((each) => [each, each + 'é'.repeat(200)])) {
    const payload = [Object.fromEntries([[name, name]]), new Map([[name, new Set([name])]])];
    const [fields, map] = decodeMessage(encodeMessage({ type: 'event', name: '', payload })).payload;
    expect([Object.entries(fields), map]).toEqual([[[name, name]], payload[1]]);
  }
  await fc.assert(fc.property(anything, survives), { numRuns: 300 });
});

async function served(args = ['--port', '0']) {
  const folder = tempFolder();
  const input = { sources: [join(folder, 'npz')], out: join(folder, 'images') };
  writeFeatureFolder(input.sources[0]);
  const server = await startServer(folder, args, onTestFinished);
  return { folder, server, build: { operation: 'images build', input } };
}

test('a job whose reply is lost with the link runs once, and goes on without a page', async () => {
  const { server, build } = await served();
  const tunnel = await startTunnel(server.port, onTestFinished);
  const { ask, link } = linkTo({ ...server, port: tunnel.port }, onTestFinished);
  await ask('start');
  tunnel.isDeaf = true;
  const before = tunnel.bytes;
  const submitted = ask('jobs.submit', build);
  await expect.poll(() => tunnel.bytes).toBeGreaterThan(before + 500);
  tunnel.cut();
  await expect.poll(() => link.status.state).toBe('lost');
  const waiting = ask('settings.list');
  await expect.poll(() => existsSync(build.input.out)).toBe(true);

  tunnel.mend();
  const id = await submitted;
  await waiting;
  await expect.poll(async () => (await ask('start')).jobs).toMatchObject([{ id, status: 'done' }]);
});

test('a call that a stopped server may have run is not run again by the next, unless it only reads', async () => {
  const { folder, build, server: first } = await served(['--socket', 's']);
  const { socket } = first;
  const tunnel = await startTunnel(socket, onTestFinished);
  const { ask } = linkTo({ port: tunnel.port }, onTestFinished);
  await ask('start');
  tunnel.isDeaf = true;
  const read = ask('files.kinds', { paths: [folder] });
  const submitted = ask('jobs.submit', build).catch(({ message }) => message);
  await expect.poll(() => existsSync(build.input.out)).toBe(true);
  tunnel.cut();
  await first.stop();
  await startServer(folder, ['--socket', socket], onTestFinished);
  tunnel.mend();
  expect(await submitted).toContain('may or may not');
  expect(await read).toEqual(['folder']);
  expect((await ask('start')).jobs).toHaveLength(1);
});

test("a terminal's hang-up stops neither the server nor its engines", async () => {
  const { server, build } = await served();
  const { ask, events } = linkTo(server, onTestFinished);
  const out = join(tempFolder(), 'sample');
  await ask('jobs.submit', { operation: 'sample', input: { out, count: 300 } });
  await ask('jobs.submit', build);
  await expect.poll(() => events.some(({ payload }) => payload.progress), { interval: 5 }).toBe(true);
  process.kill(-server.child.pid, 'SIGHUP');
  await expect.poll(async () => (await ask('start')).jobs.map(({ status }) => status)).toEqual(['done', 'done']);
  expect((await runOperation('check', { paths: [build.input.out] })).problems).toEqual([]);
});

test('into a log goes not the token but a private file, and an idle server stops', async () => {
  const folder = tempFolder();
  const log = join(folder, 'nohup.out');
  const env = { ...process.env, ...homeIn(folder), SLURM_SUBMIT_HOST: 'login1' };
  const args = [launcher, 'serve', '--port', '0', '--idle-minutes', '0.04'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', openSync(log, 'w'), 'inherit'] });
  onTestFinished(() => child.kill());
  const ended = once(child, 'close');
  await expect.poll(() => readFileSync(log, 'utf8')).toContain('Ctrl-C');
  const printed = readFileSync(log, 'utf8');
  const [path] = /\S+address-\S+/.exec(printed);
  const url = new URL(readFileSync(path, 'utf8'));
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect((await fetch(url)).status).toBe(200);
  expect(printed).not.toContain(url.searchParams.get('token'));
  expect(printed).toMatch(
    new RegExp(`ssh -N -J \\S+@login1 -L ${url.port}:127.0.0.1:${url.port} -o ServerAliveInterval=15 \\S+@`),
  );
  expect([await ended, existsSync(path)]).toEqual([[0, null], false]);
});

test.for([
  [['serve', '--port', '1', '--socket', 's'], 'either'],
  [['serve', '--stdio', '--port', '1'], 'no other flag'],
  [['serve', '--public-url', 'hub.example.org'], 'an address such as'],
  [['open', 'one:a', 'other:b'], 'one machine'],
  [['open', '--', '-oProxyCommand=x:a'], 'no host name'],
  [['open', 'a$(b):c'], 'no host name'],
  [['open', '.', '--remote-command', 'x'], 'needs a HOST'],
])('%j is wrong usage', ([args, words]) => {
  expect(boxwood(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
