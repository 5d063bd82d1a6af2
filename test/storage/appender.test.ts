import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout } from 'node:timers/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { closing } from '../../core/base/closing.ts';
import { fileSystemOf } from '../../core/base/file-systems.ts';
import { kernels } from '../../core/native/kernels.ts';
import { Appender } from '../../core/storage/appender.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';

const MIB = 1 << 20;
const CONTENT = randomBytes(40 * MIB + 12_345);
const HEAD = Buffer.from('head');
const WHOLE = Buffer.concat([HEAD, CONTENT.subarray(HEAD.length)]);

/** With `type`, the machine is a pretended one, whose direct writes go through `onDirect`. Otherwise it is only watched. */
const disk = vi.hoisted(() => ({ direct: [] }));

vi.mock('node:fs', async (original) => {
  const fs = await original();
  return {
    ...fs,
    statfsSync: (path) => (disk.type ? { type: disk.type } : fs.statfsSync(path)),
    openSync: (path, flags) =>
      fs.openSync(path, disk.type && Number.isInteger(flags) ? flags & ~fs.constants.O_DIRECT : flags),
    write(file, chunk, offset, length, start, done) {
      const entry = { start, count: undefined };
      disk.direct.push(entry);
      const end = (error, count = 0) => done(error, (entry.count = count));
      const write = (count = length) => fs.write(file, chunk, offset, count, start, end);
      if (disk.onDirect) disk.onDirect({ start, write, fail: (code) => setImmediate(end, { code }) });
      else write();
    },
    writeSync(file, bytes, offset, length, start) {
      if (start === disk.fullAt) throw Object.assign(new Error('full'), { code: 'ENOSPC', syscall: 'write' });
      return fs.writeSync(file, bytes, offset, length, start);
    },
  };
});

beforeEach(() => {
  Object.assign(disk, { type: 0xef53, direct: [], onDirect: undefined, fullAt: undefined });
  vi.spyOn(kernels(), 'useLargePages').mockReturnValue(64);
});

async function diskAtRest() {
  while (disk.direct.some(({ count }) => count === undefined)) await nextTurn();
}

async function writeWith(fill, path = join(tempFolder(), 'file')) {
  await closing(new Appender(path), async (file) => {
    file.writesDirectly = true;
    await fill(file);
    await file.finish(HEAD);
  });
  return readFileSync(path);
}

/** The disk keeps up, except with the last chunks. */
async function inPieces(file) {
  for (let start = 0; start < CONTENT.length; start += 700_001) {
    file.append(CONTENT.subarray(start, start + 700_001));
    if (start < 37 * MIB) await diskAtRest();
  }
}

const directStarts = () => disk.direct.map(({ start }) => start / MIB);

test('on this machine, all but the start and the end go straight to the disk, if it has what that takes', async () => {
  disk.type = undefined;
  kernels().useLargePages.mockRestore();
  const request = vi.spyOn(kernels(), 'useLargePages');
  const path = join(tempFolder(), 'file');
  expect((await writeWith(inPieces, path)).equals(WHOLE)).toBe(true);
  const isLocal = ['ext4', 'xfs'].includes(fileSystemOf(path));
  expect(request).toHaveBeenCalledTimes(Number(isLocal));
  const isDirect = request.mock.results[0]?.value !== undefined;
  expect(disk.direct.reduce((sum, { count }) => sum + count, 0)).toBe(isDirect ? 32 * MIB : 0);
});

test('a page that is larger than the system has is not said to be granted', () => {
  kernels().useLargePages.mockRestore();
  expect(kernels().useLargePages(Buffer.allocUnsafeSlow(2 ** 31), 2 ** 30)).toBeUndefined();
});

test.for([
  ['on NFS', () => (disk.type = 0x6969)],
  ['without large pages', () => kernels().useLargePages.mockReturnValue(undefined)],
])('%s nothing is written directly', async ([, arrange]) => {
  arrange();
  expect((await writeWith(inPieces)).equals(WHOLE)).toBe(true);
  expect(disk.direct).toEqual([]);
});

test('once the disk is behind, the cache takes over for a while, and no chunk is reused before it is written', async () => {
  const held = [];
  disk.onDirect = ({ write }) => (held.length < 16 ? held.push(write) : setTimeout(50).then(() => write()));
  const bytes = await writeWith(async (file) => {
    for (let count = 0; count < 8; count++) {
      file.append(count === 0 ? WHOLE : CONTENT);
      if (count !== 1) continue;
      for (const write of held.toReversed()) write();
      await diskAtRest();
    }
  });
  expect(bytes.equals(Buffer.concat([WHOLE, ...Array(7).fill(CONTENT)]))).toBe(true);
  const every2 = (from, to) => Array.from({ length: (to - from) / 2 }, (_, index) => from + 2 * index);
  expect(directStarts()).toEqual([...every2(8, 40), ...every2(296, 320)]);
});

test.for([
  ['is refused', ({ fail }) => fail('EINVAL')],
  ['stops short', ({ write }) => write(4096)],
])('a direct write that %s is made the ordinary way, as are the chunks begun after it', async ([, fault]) => {
  disk.onDirect = (call) => (call.start === 12 * MIB ? fault(call) : call.write());
  expect((await writeWith(inPieces)).equals(WHOLE)).toBe(true);
  expect(directStarts()).toEqual([8, 10, 12, 14]);
});

test.for([12, 38])('a disk that is full for the write at %i MiB is an error, even if it has room later', async (at) => {
  disk.fullAt = at * MIB;
  disk.onDirect = ({ start, write, fail }) => (start === disk.fullAt ? fail('ENOSPC') : write());
  const path = join(tempFolder(), 'file');
  expect(await failureOf(writeWith(inPieces, path))).toMatchObject({ code: 'disk-full', place: { path } });
});
