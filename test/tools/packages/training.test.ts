// From raw data to a training run, which has nothing but the unpacked package.
import { execFile, execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { packageRoot } from '../../../core/setup/places.js';
import { epochsIn, jsonAt, saveBatches } from '../../data/plans/support.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { tempFolder } from '../../support/files.ts';
import { python } from '../../support/python.ts';

const INTEROP = join(packageRoot, 'test/interop');

/** A folder, and a function that runs a command line in it. */
function workplace() {
  const cwd = tempFolder();
  return { cwd, boxwood: (line, ...more) => boxwoodJson([...line.split(' '), ...more], { cwd }) };
}

/** Unpacks `cwd/data.tar` elsewhere, and deletes all that it was made from. */
function unpackAlone(cwd) {
  const folder = tempFolder();
  execFileSync('tar', ['xf', join(cwd, 'data.tar'), '-C', folder]);
  rmSync(cwd, { recursive: true });
  return join(folder, 'data');
}

async function expectTraining(interpreter, unpacked, count) {
  const [plan, expected] = [join(unpacked, 'plan.json'), tempFolder()];
  await saveBatches(plan, {}, expected);
  const env = { ...process.env, PYTHONPATH: unpacked, PYTHONPYCACHEPREFIX: tempFolder(), GLOO_SOCKET_IFNAME: 'lo' };
  const rank = async (number) => {
    const args = [join(INTEROP, 'train_rank.py'), expected, number, '2'];
    const { stdout } = await promisify(execFile)(interpreter, args, { cwd: unpacked, env, timeout: 200_000 });
    return JSON.parse(stdout.trim().split('\n').at(-1));
  };
  const whole = await Promise.all(['0', '1'].map(rank));
  const ids = Object.keys(jsonAt(join(unpacked, 'captions.db/id2len.json'))).sort();
  expect([ids.length, epochsIn(plan).length]).toEqual([count, 3]);
  for (const epoch of [0, 1, 2]) expect(whole.flatMap((seen) => seen[epoch].flat()).sort()).toEqual(ids);
  expect(whole[0][1]).not.toEqual(whole[0][0]);

  const resumed = await Promise.all(['0', '1'].map(rank));
  expect(resumed).toEqual(whole.map((seen) => ({ 1: seen[1].slice(2), 2: seen[2] })));
}

test("the sample's package runs its card's example, trains on two ranks, and still verifies", async (context) => {
  const interpreter = python(context, 'loader')('result = sys.executable');
  const { cwd, boxwood } = workplace();
  boxwood('sample --count 20 --out s');
  boxwood('images build s/features --out img_db');
  const { count } = boxwood('text build s/captions.json --tokenizer s/vocab.txt --images img_db --out captions.db');
  const { stats } = boxwood('buckets --text captions.db --max-tokens 1024 --out a"b.json');
  boxwood('buckets --text captions.db --max-tokens 512 --multiple 2 --world 2 --epochs 3 --out plan.json');
  boxwood('export img_db captions.db a"b.json plan.json --out data.tar');
  const unpacked = unpackAlone(cwd);

  const [, example] = /```python\n(.*?)```/s.exec(readFileSync(join(unpacked, 'README.md'), 'utf8'));
  const env = { ...process.env, PYTHONDONTWRITEBYTECODE: '' };
  const printed = execFileSync(interpreter, ['-c', example], { cwd: unpacked, env, encoding: 'utf8' });
  expect(printed.match(/'img_feat': \(\d+, \d+, \d+\)/g)).toHaveLength(stats.batches);
  await expectTraining(interpreter, unpacked, count);
  expect(await runOperation('verify', { path: unpacked })).toMatchObject({ ok: true });

  // Python's compiled copy is passed over only where running the example may have left it.
  const tar = join(tempFolder(), 'again.tar');
  execFileSync('tar', ['cf', tar, '-C', join(unpacked, '..'), 'data']);
  writeFileSync(join(unpacked, 'boxwood_loader.py'), '');
  expect((await runOperation('verify', { path: tar })).problems).toMatchObject([
    { path: expect.stringMatching(/^__pycache__/) },
  ]);
  expect((await runOperation('verify', { path: unpacked })).problems).toMatchObject([{ path: 'boxwood_loader.py' }]);
});
