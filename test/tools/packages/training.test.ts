// From raw data to a training run, which has nothing but the unpacked package.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { packageRoot } from '../../../core/setup/places.js';
import { epochsIn, jsonAt, saveBatches } from '../../data/plans/support.ts';
import { boxwoodJson } from '../../support/cli.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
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
  expect(whole[0][1].length).toBeGreaterThan(2);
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

test('COCO photos and captions become a package that trains on two ranks', async (context) => {
  const [coco, model, vocabulary] = [
    'coco-val2017-tiny',
    'detectors/frcnn-tiny',
    'bert-vocab/bert-base-cased-vocab.txt',
  ].map((name) => realData(context, name));
  const interpreter = python(context, 'loader')('result = sys.executable');
  const { cwd, boxwood } = workplace();
  cpSync(coco, join(cwd, 'coco'), { recursive: true });
  boxwood('dataset create coco/captions_val2017.json --photos coco/images --out scenes');
  // Of the 50 photos that the captions name, 10 are there.
  boxwood('dataset scan scenes');
  const present = ['--where', 'problem IS NULL'];
  boxwood('images extract scenes --out img_db --model', model, ...present);
  const variant = boxwood('images build img_db/all --conf-th 0.2 --min-bb 4 --out img_db');
  boxwood('text build scenes --out captions.db --images', variant.path, '--tokenizer', vocabulary, ...present);
  boxwood('buckets --text captions.db --max-tokens 384 --multiple 2 --world 2 --epochs 3 --out plan.json');
  boxwood('export scenes img_db captions.db plan.json --out data.tar');
  const unpacked = unpackAlone(cwd);

  const boxes = Object.values(jsonAt(join(unpacked, 'img_db/nbb_th0.2_max100_min4.json')));
  expect(boxes).toHaveLength(10);
  expect(new Set(boxes).size).toBeGreaterThan(1);
  await expectTraining(interpreter, unpacked, 50);
});
