// Mesa's software adapter. Unlike SwiftShader, it has shader-f16 and a choice of subgroup sizes.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findConda, keyedFolder } from '../../core/setup/places.js';
import { createCondaEnvironment } from '../../core/setup/runtime.js';
import { ensureFolder } from '../../core/setup/steps.js';
import { need } from './prerequisites.ts';

const PACKAGES = ['mesa-lavapipe=26.2'];

/** `env` makes it a new process's only driver. */
export function needLavapipe(context, subgroupSize = 8) {
  if (process.platform !== 'linux' || process.arch !== 'x64') context.skip('lavapipe is tested on x86-64 Linux');
  need(context, findConda(), 'lavapipe is installed with micromamba, mamba or conda');
  const prefix = ensureFolder(keyedFolder('lavapipe', PACKAGES), 'Installing lavapipe from conda-forge', (folder) =>
    createCondaEnvironment(findConda(), folder, PACKAGES),
  );
  const record = readdirSync(join(prefix, 'conda-meta')).find((name) => name.startsWith('mesa-lavapipe-'));
  const env = {
    VK_DRIVER_FILES: join(prefix, 'share/vulkan/icd.d/lvp_icd.x86_64.json'),
    LP_NATIVE_VECTOR_WIDTH: String(32 * subgroupSize),
    MESA_SHADER_CACHE_DIR: join(prefix, 'shaders'),
  };
  return { prefix, version: record.split('-')[2], env };
}
