import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOnSlurm } from '../../../core/compute/slurm/slurm.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { launcher } from '../../support/cli.ts';
import { failureOf } from '../../support/errors.ts';
import { extractionWorkspace, levelsIn } from '../../support/extraction.ts';
import { needFaiss } from '../../support/faiss.ts';
import { tempFolder } from '../../support/files.ts';
import { indexBench, indexHash } from '../../support/indexes.ts';
import { readAll } from '../../support/read-vectors.ts';
import { startSlurm } from '../../support/slurm.ts';
import { makeTextDb } from '../../support/texts.ts';
import { writeTinyClip } from '../../support/tiny-clip.ts';

beforeAll(() => void ensureTransformers(), 600_000);

test(
  'builds, embedding, extraction and recipes run on a real Slurm, which reports failures and cancels',
  { timeout: 180_000 },
  async (context) => {
    await startSlurm(context);
    // A user's filters, which match none of the jobs.
    vi.stubEnv('SQUEUE_STATES', 'SUSPENDED');
    vi.stubEnv('SCANCEL_NAME', 'other');
    const { folder, build } = indexBench();
    const factory = 'IVF16,PQ4np';
    const name = `it's 100% "odd" $HOME`;
    const built = await build({ factory, blockSize: 500, slurm: true, world: 3 }, name);
    expect(built).toMatchObject({ count: 3000, blocks: { total: 6, encoded: 0 } });
    expect(indexHash(built.path)).toBe(indexHash((await build({ factory }, 'serial')).path));
    expect(readdirSync(folder).sort()).toEqual([name, 'q.npy', 'serial', 'v.npy']);

    const embed = {
      source: (await makeTextDb(folder)).path,
      model: writeTinyClip(join(folder, 'model')),
      blockSize: 2,
    };
    const alone = await runOperation('vectors embed', { ...embed, out: join(folder, 'alone') });
    const shared = await runOperation('vectors embed', {
      ...embed,
      out: join(folder, 'shared'),
      slurm: true,
      world: 2,
    });
    expect(shared).toMatchObject({ count: 10, blocks: { total: 5, embedded: 0 } });
    expect(await readAll(shared.path)).toEqual(await readAll(alone.path));

    const { extract } = await extractionWorkspace({ 'a.png': 10, 'b.png': 20, 'c.png': 30 });
    const extracted = await extract({ blockSize: 1, slurm: true, world: 2 });
    expect(extracted).toMatchObject({ device: 'cpu', blocks: { total: 3, extracted: 0 } });
    expect(levelsIn(extracted.path)).toEqual({ 'a.npz': 10, 'b.npz': 20, 'c.npz': 30 });

    const recipe = join(folder, 'recipe.json');
    const steps = [{ operation: 'export', input: { paths: ['serial'], out: 'serial.tar' } }];
    writeFileSync(recipe, JSON.stringify({ formatVersion: 1, steps }));
    const stages = [];
    const watching = { ...silentContext(), progress: ({ stage }) => stages.push(stage) };
    const statuses = async () =>
      (await runOperation('run', { recipe, slurm: true }, watching)).steps.map(({ status }) => status);
    const [ran, failed, killed, refused] = await Promise.all([
      statuses(),
      failureOf(build({ factory: 'IVF9000,Flat', slurm: true }, 'failed')),
      failureOf(
        runOnSlurm(
          { beside: recipe, stages: [{ name: 'dies', command: "sh -c 'echo why >&2; exit 9'" }] },
          silentContext(),
        ),
      ),
      failureOf(build({ factory, slurm: true, sbatch: ['--partition=absent'] }, 'refused')),
    ]);
    expect([ran, await statuses()]).toEqual([['done'], ['skipped']]);
    expect(stages.join()).toMatch(/Slurm job \d+, export/);
    expect(failed).toMatchObject({ code: 'bad-value', message: expect.stringMatching(/^\S+v.npy: too few vectors/) });
    expect(failed.hint).toMatch(/\(train\) failed; its logs are in/);
    expect(killed.message).toMatch(/ended without a result:\nwhy/);
    expect(refused.message).toMatch(/invalid partition/i);

    const cancelling = { ...silentContext(), signal: AbortSignal.timeout(300) };
    await failureOf(
      runOnSlurm({ beside: recipe, stages: [{ name: 'sleeps', command: 'sleep 600', tasks: 2 }] }, cancelling),
    );
    vi.stubEnv('SQUEUE_STATES', undefined);
    await vi.waitUntil(() => execFileSync('squeue', ['-h'], { encoding: 'utf8' }) === '', {
      timeout: 30_000,
      interval: 200,
    });
  },
);

test('a file that a job leaves among the logs stays', { timeout: 120_000 }, async (context) => {
  await startSlurm(context);
  const folder = tempFolder();
  const stages = [{ name: 'profile', command: `sh -c 'echo kept > profile.txt; echo {}'` }];
  await runOnSlurm({ beside: join(folder, 'out'), stages }, silentContext());
  const [logs] = readdirSync(folder);
  expect(readdirSync(join(folder, logs))).toEqual(['profile.txt']);
});

test('an interactive shell is alone, and the tasks that it starts are ranks', { timeout: 120_000 }, async (context) => {
  needFaiss(context);
  await startSlurm(context);
  const { folder } = indexBench();
  const build = `"${process.execPath}" "${launcher}" index build v.npy --factory IVF4,Flat --block-size 1000 --json`;
  // Task 0 stands for what is typed, since the other shell reads nothing.
  const typed = `
    [ $SLURM_PROCID = 0 ] || exit 0
    ${build} --out alone > alone.json
    srun --overlap -n2 sh -c '${build} --out shared > rank$SLURM_PROCID.json'`;
  writeFileSync(join(folder, 'typed.sh'), typed);
  execFileSync('script', ['-qec', 'srun -n2 --pty sh typed.sh', '/dev/null'], { cwd: folder, stdio: 'ignore' });
  const printed = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
  expect(printed('alone')).toMatchObject({ path: expect.stringMatching(/alone$/), blocks: { total: 3, encoded: 3 } });
  expect([printed('rank0').blocks.encoded, printed('rank1').blocks.encoded]).toEqual([2, 1]);
});
