// Every command that writes is stopped while it writes: by SIGKILL, by Ctrl-C, by a full disk and by permissions.
import { cpSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { describeOperation } from '../../core/operations/operation.ts';
import { runOperation } from '../../core/operations/run.ts';
import { ensureTransformers } from '../../core/setup/transformers.js';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';
import { allOperations, findOperation } from '../support/operations.ts';
import { operationOf, readingCases, WRITING_CASES, writingCases } from './commands.ts';
import { contentsOf, hiddenIn } from './contents.ts';
import { argumentsOf, chmodTree, needFaults, rounds, run } from './processes.ts';
import { AWKWARD, sharedSources } from './sources.ts';

const KILLS = ['kill-engine', 'kill-launcher', 'kill-both'];
const KILLED_STATUS = { 'kill-engine': 1, 'kill-launcher': 'SIGKILL', 'kill-both': 'SIGKILL' };

beforeAll(() => void ensureTransformers(), 600_000);
const at = sharedSources();

test('every command has a case, and a writing case if it has an output', () => {
  const writing = WRITING_CASES.map(operationOf);
  const commands = allOperations()
    .filter(({ mode }) => mode !== 'lookup')
    .map(describeOperation);
  const lacking = commands.filter(
    ({ name, fields }) =>
      !writing.includes(name) && (fields.some(({ role }) => role === 'output') || !(name in readingCases(at))),
  );
  expect(lacking.map(({ name }) => name)).toEqual([]);
});

test.for(Object.keys(readingCases(String)))('%s writes nothing, and reads protected files', async (name, context) => {
  needFaults(context);
  const env = { TMPDIR: at() };
  expect(await run(argumentsOf(name, readingCases(at)[name]), { watch: at(), env })).toMatchObject({
    status: 0,
    steps: [],
  });
});

/** A folder with the old output, and what it holds before and after a run that nothing disturbs. */
async function stageCase(name) {
  const [root, saved] = [realpathSync(tempFolder()), tempFolder()];
  const [folder, temporary] = [join(root, AWKWARD), join(root, 'tmp')];
  const to = (...names) => join(folder, ...names);
  const { input: given, old, prepare, ...traits } = writingCases(at, to)[name];
  const operation = operationOf(name);
  const input = 'force' in findOperation(operation).input.shape ? { force: true, ...given } : given;
  const env = { TMPDIR: temporary };
  for (const each of [folder, temporary]) mkdirSync(each);
  await (prepare ? prepare() : runOperation(operation, { ...input, ...old }));
  cpSync(folder, saved, { recursive: true, preserveTimestamps: true });
  const before = contentsOf(folder);
  const args = argumentsOf(operation, input);
  const whole = await run(args, { watch: root, env });
  expect(whole, whole.stderr).toMatchObject({ status: 0 });
  const [after, kept] = [contentsOf(folder), hiddenIn(folder)];
  expect(kept.filter((entry) => entry !== traits.resumes)).toEqual([]);
  if (Object.keys(before).length > 0) expect(after).not.toEqual(before);

  const reset = () => {
    rmSync(folder, { recursive: true });
    cpSync(saved, folder, { recursive: true, preserveTimestamps: true });
  };
  return {
    ...traits,
    folder,
    before,
    after,
    steps: whole.steps,
    reset,
    run: (options) => run(args, { watch: root, env, ...options }),
    contents: () =>
      Object.fromEntries(Object.entries(contentsOf(folder)).filter(([file]) => !file.startsWith(`${traits.resumes}/`))),
    leftovers: () => [...hiddenIn(folder).filter((entry) => entry !== traits.resumes), ...readdirSync(temporary)],

    /** In this process, which saves starting one. */
    async expectRerunToMend(note) {
      const isDone = isDeepStrictEqual(contentsOf(folder), after);
      vi.stubEnv('TMPDIR', temporary);
      const rerun = runOperation(operation, input).finally(vi.unstubAllEnvs);
      if (isDone && traits.again) expect((await failureOf(rerun)).code, note).toBe(traits.again);
      else await expect(rerun, note).resolves.toBeDefined();
      expect(contentsOf(folder), note).toEqual(after);
      expect([...hiddenIn(folder), ...readdirSync(temporary)], note).toEqual(kept);
    },
  };
}

function expectOldOrNew({ before, after, contents, inSteps }, note) {
  const found = contents();
  if (!inSteps) return expect([before, after], note).toContainEqual(found);
  for (const file of Object.keys({ ...before, ...found }))
    expect([before[file], after[file]], note).toContain(found[file]);
}

/** Step numbers, from 1. A long run that asks for as many as there are gets each once. */
function drawSteps(random, steps, count) {
  const numbers = steps.map((_, index) => index + 1);
  return Array.from(
    { length: Math.min(count, steps.length) },
    () => numbers.splice(random.below(numbers.length), 1)[0],
  );
}

test.for(WRITING_CASES)('%s, stopped anywhere, leaves the old output or the new', async (name, context) => {
  needFaults(context);
  const staged = await stageCase(name);
  const { steps, before, after } = staged;
  const random = new Random(WRITING_CASES.indexOf(name) + 1);
  const stopAt = async (step, fault) => {
    staged.reset();
    const stopped = await staged.run({ step, fault });
    const last = stopped.steps[step - 1]?.replace(staged.folder, '');
    return [stopped, `${fault} at step ${step} of ${steps.length} (${last}): ${stopped.stderr}`];
  };
  const stepsThat = (pattern) => steps.flatMap((step, index) => (pattern.test(step) ? [index + 1] : []));
  const writes = stepsThat(/^p?write/);
  const firstCommit = stepsThat(/^rename (?!.*\/\.)/).slice(0, 1);

  // Chance alone might miss the writing, or the moment after the commit.
  const certain = [writes[random.below(writes.length)], ...firstCommit.map((step) => step + 1)];
  let kills = 0;
  for (const step of new Set([...certain, ...drawSteps(random, steps, rounds(3))])) {
    const fault = KILLS[kills % KILLS.length];
    const [stopped, note] = await stopAt(step, fault);
    // Background syncs make the number of steps vary a little.
    if (stopped.tripped) kills++;
    expect(stopped, note).toMatchObject({ status: stopped.tripped ? KILLED_STATUS[fault] : 0, survived: false });
    expectOldOrNew(staged, note);
    await staged.expectRerunToMend(note);
  }
  expect(kills).toBeGreaterThanOrEqual(2);

  for (const step of drawSteps(random, steps, rounds(1))) {
    const [stopped, note] = await stopAt(step, 'ctrl-c');
    expect(step < firstCommit[0] - 2 ? [130] : [0, 130], note).toContain(stopped.status);
    if (stopped.status === 0) expect(staged.contents(), note).toEqual(after);
    expectOldOrNew(staged, note);
    expect(staged.leftovers(), note).toEqual([]);
    await staged.expectRerunToMend(note);
  }

  for (const step of drawSteps(random, steps.slice(0, writes.at(-1)), rounds(1))) {
    const [stopped, note] = await stopAt(step, 'disk-full');
    if (stopped.status === 0) expect(staged.contents(), note).toEqual(after);
    else
      expect(stopped, note).toMatchObject({
        status: 1,
        error: { code: 'disk-full', place: { path: expect.not.stringMatching(/\.partial/) } },
      });
    expectOldOrNew(staged, note);
    expect(staged.leftovers(), note).toEqual([]);
    await staged.expectRerunToMend(note);
  }

  if (firstCommit.length === 0) return;
  staged.reset();
  chmodTree('a-w', staged.folder);
  onTestFinished(() => chmodTree('u+w', staged.folder));
  const refused = await staged.run();
  expect(refused).toMatchObject({ status: 1, error: { code: 'permission-denied' } });
  expect(refused.error.place.path).toContain(staged.folder);
  expect(refused.error.message).not.toContain('.partial');
  expect([staged.contents(), staged.leftovers()]).toEqual([before, []]);
});
