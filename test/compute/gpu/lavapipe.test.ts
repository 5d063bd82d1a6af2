// The kit's test runs every shader on lavapipe, with subgroups of 8.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { ensureTransformers } from '../../../core/setup/transformers.js';
import { boxwood } from '../../support/cli.ts';
import { tempFolder } from '../../support/files.ts';
import { needLavapipe } from '../../support/lavapipe.ts';
import { jpegOf, writeFiles } from '../../support/photos.ts';
import { writeTinyDinov2 } from '../../support/tiny-dinov2.ts';
import { randomMatrix, writeNpy } from '../../support/vectors.ts';
import { needAdapter } from './support.ts';

test.for([4, 16])('the shaders give the CPU’s hits with shader-f16 and subgroups of %d', (size, context) => {
  const env = { ...process.env, ...needLavapipe(context, size).env };
  const { stdout, stderr } = spawnSync(process.execPath, [join(import.meta.dirname, 'on-adapter.ts')], { env });
  expect(String(stderr)).toBe('');
  const adapter = expect.stringMatching(new RegExp(`^LLVMPIPE.*; shader-f16, subgroups of ${size}$`));
  expect(JSON.parse(stdout)).toEqual({ adapter, checked: 5, wrong: [] });
});

/** lavapipe and SwiftShader stand in for a machine's two GPUs. Each has its name for a UUID. */
async function twoGpus(context) {
  const { env, version } = needLavapipe(context);
  const { driver } = await needAdapter(context);
  if (!driver) context.skip('this machine has a Vulkan driver of its own');
  const folder = tempFolder();
  const rows = ['SwiftShaderUUID', `mesa${version}`].map(
    (uuid) => `echo 'H100, 580.65.06, 9.0, GPU-${Buffer.from(uuid.padEnd(16, '\0')).toString('hex')}'`,
  );
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin/nvidia-smi'), `#!/bin/sh\n${rows.join('\n')}\n`, { mode: 0o755 });
  const machine = {
    ...env,
    VK_DRIVER_FILES: `${env.VK_DRIVER_FILES}:${driver}`,
    PATH: `${folder}/bin:${process.env.PATH}`,
  };
  return {
    folder,
    run: (args, more) => boxwood([...args, '--device', 'gpu', '--json'], { env: { ...machine, ...more } }),
  };
}

const ONLY_OUR_WARNING = /^warning: gpu: .* emulates a GPU.*\n$/;

test('a search runs on the GPU that it was given, and Dawn’s warnings are not shown', async (context) => {
  const { folder, run } = await twoGpus(context);
  const [source, index] = [writeNpy(join(folder, 'v.npy'), randomMatrix(50, 4)), join(folder, 'index')];
  await runOperation('index build', { sources: [source], out: index });
  for (const [variables, name] of [
    [{ CUDA_VISIBLE_DEVICES: '0' }, 'SwiftShader'],
    [{ CUDA_VISIBLE_DEVICES: '1' }, 'LLVMPIPE'],
    [{ CUDA_VISIBLE_DEVICES: '1,0', LOCAL_RANK: '1' }, 'SwiftShader'],
  ]) {
    const { stdout, stderr } = run(['index', 'search', index, '--id', '0'], variables);
    expect(JSON.parse(stdout).device).toContain(name);
    expect(stderr).toMatch(ONLY_OUR_WARNING);
  }
});

test('the ranks of a model take a GPU each, and onnxruntime’s Dawn is silent too', async (context) => {
  const { folder, run } = await twoGpus(context);
  ensureTransformers();
  const photos = await writeFiles(join(folder, 'photos'), { 'a.jpg': jpegOf(1), 'b.jpg': jpegOf(2) });
  writeTinyDinov2(join(folder, 'model'));
  const embed = ['vectors', 'embed', photos, '--model', join(folder, 'model'), '--out', join(folder, 'out')];
  ['SwiftShader', 'LLVMPIPE'].forEach((name, rank) => {
    const { status, stderr } = run([...embed, '--block-size=1', `--rank=${rank}`, '--world=2']);
    expect(stderr.split('\n').filter((line) => /warning|error/i.test(line))).toEqual([expect.stringContaining(name)]);
    expect(status).toBe(0);
  });
});
