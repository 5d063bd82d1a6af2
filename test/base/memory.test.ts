import { mkdirSync, writeFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { usableMemory } from '../../core/base/memory.ts';
import { candidateTypes } from '../../core/data/indexes/choose.ts';
import { examineMachine } from '../../core/tools/doctor/doctor.ts';
import { tempFolder } from '../support/files.ts';

const MIB = 2 ** 20;
const JOB = 'system.slice/slurmstepd.scope/job_7';

function machineWith(groups, limits) {
  const root = tempFolder();
  const files = Object.entries(limits).map(([file, limit]) => [`sys/fs/cgroup/${file}`, limit]);
  for (const [file, text] of [['proc/self/cgroup', groups], ...files]) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), `${text}\n`);
  }
  return root;
}

test.for([
  [
    "Slurm's limit, three groups above the task",
    `0::/${JOB}/step_0/user/task_0`,
    { [`${JOB}/step_0/user/task_0/memory.max`]: 'max', [`${JOB}/memory.max`]: 300 * MIB, 'other/memory.max': MIB },
    300 * MIB,
  ],
  [
    'the same in version 1',
    '5:cpu,cpuacct:/\n4:memory:/slurm/job_7/task_0\n0::/',
    {
      'memory/slurm/job_7/task_0/memory.limit_in_bytes': '9223372036854771712',
      'memory/slurm/job_7/memory.limit_in_bytes': 200 * MIB,
    },
    200 * MIB,
  ],
  ["a container's", '4:memory:/docker/abc', { 'memory/memory.limit_in_bytes': 100 * MIB }, 100 * MIB],
  ['no limit', '0::/user.slice', { 'user.slice/memory.max': 'max' }, totalmem()],
])('cgroups: %s', ([, groups, limits, bytes]) => {
  expect(usableMemory({}, machineWith(groups, limits))).toBe(bytes);
});

test.for([
  [{ SLURM_MEM_PER_NODE: '512' }, 512 * MIB],
  [{ SLURM_MEM_PER_CPU: '100', SLURM_CPUS_ON_NODE: '4' }, 400 * MIB],
  [{ SLURM_MEM_PER_NODE: '0' }, totalmem()],
])('without cgroups, %o allows %i bytes', ([variables, bytes]) => {
  expect(usableMemory(variables, tempFolder())).toBe(bytes);
});

test('an index is chosen to fit the job, and the doctor names its limit', async () => {
  vi.stubEnv('SLURM_MEM_PER_NODE', '256');
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const { bytes } of candidateTypes({ recall: 0.95 }, 1e6, 256, 'float32'))
    expect(bytes).toBeLessThanOrEqual(128 * MIB);
  const { checks } = await examineMachine();
  expect(checks.find(({ name }) => name === 'CPU').detail).toMatch(/GiB \(256(\.0+)? MiB for this process\)/);
});
