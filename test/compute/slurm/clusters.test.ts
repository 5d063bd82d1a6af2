// Several clusters need Slurm's accounting database, so scripts stand in for its three programs.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOnSlurm } from '../../../core/compute/slurm/slurm.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';

/** sbatch takes the cluster `far` the first time, and then the last that it is offered. squeue shows a job once. */
const PROGRAMS = {
  sbatch: `
    cluster=far; [ -e count ] && for word; do case $word in --clusters=*) cluster=\${word##*[=,]};; esac; done
    echo >> count; echo '{"ok":1}' | tee first-0.json > second-0.json; echo "4$(($(wc -l < count)));$cluster"`,
  squeue: `
    case "$*" in *--clusters=far*) echo 'CLUSTER: far';; *) exit;; esac
    [ "$(grep -cF -- "$*" "$CALLS")" = 1 ] && echo 'RUNNING (None)'; true`,
  scancel: '',
};

function standIns() {
  const folder = tempFolder();
  for (const [name, script] of Object.entries(PROGRAMS))
    writeFileSync(join(folder, name), `#!/bin/sh\necho "${name} $*" >> "$CALLS"\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  vi.stubEnv('CALLS', join(folder, 'calls'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const stages = ['first', 'second'].map((name) => ({ name, command: 'true' }));
  return {
    run: (context) =>
      runOnSlurm(
        { beside: join(folder, 'out'), stages, sbatch: ['--clusters=far,near'] },
        { ...silentContext(), ...context },
      ),
    calls: () => readFileSync(join(folder, 'calls'), 'utf8').trim().split('\n'),
  };
}

test('a chain stays on the cluster that took its first job, and is followed there', async () => {
  const stages = [];
  const progress = ({ stage, done }) => stages.push([stage, done]);
  expect(await standIns().run({ progress })).toEqual({ ok: 1 });
  expect(stages).toEqual([
    ['Slurm job 41 on far, first: running', 0],
    ['Slurm job 42 on far, second: running', 0],
  ]);
});

test('a cancel goes to that cluster, where the numbers mean our jobs', async () => {
  const { run, calls } = standIns();
  const cancel = new AbortController();
  await failureOf(run({ signal: cancel.signal, progress: () => cancel.abort() }));
  expect(calls().at(-1)).toBe('scancel --clusters=far 41 42');
});
