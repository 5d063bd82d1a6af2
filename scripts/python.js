import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findConda, findProgram, keyedFolder, packageRoot } from '../core/setup/places.js';
import { createCondaEnvironment } from '../core/setup/runtime.js';
import { ensureFolder, runProgram, SetupError } from '../core/setup/steps.js';

/**
 * A virtual environment with the Python libraries that tests and benchmarks compare us with. A list whose first line
 * is `# conda-forge` is installed from there, and any other by pip. One that starts `# over NAME` adds to that one.
 * @param {string} [name] Selects `test/interop/requirements/NAME.txt`.
 * @returns {string} Its interpreter.
 */
export function ensurePython(name = 'base') {
  const requirements = join(packageRoot, 'test/interop/requirements', `${name}.txt`);
  const list = readFileSync(requirements, 'utf8');
  const below =
    list
      .match(/^# over (\S+)/)
      ?.slice(1)
      .map(ensurePython) ?? [];
  const folder = keyedFolder(`python-${name}`, [list, ...below]);
  const python = join(folder, 'bin', 'python');
  ensureFolder(folder, `Installing Python libraries for comparison (${name})`, () => {
    if (list.startsWith('# conda-forge')) {
      const conda = findConda();
      if (!conda) throw new SetupError('micromamba, mamba or conda is not on PATH.');
      return createCondaEnvironment(conda, folder, list.match(/^[^#\s]\S*/gm) ?? []);
    }
    const system = below[0] ?? findProgram('python3');
    if (!system) throw new SetupError('python3 is not on PATH.');
    runProgram(system, ['-m', 'venv', ...(below.length > 0 ? ['--system-site-packages'] : []), folder]);
    runProgram(python, ['-m', 'pip', 'install', '--quiet', '--requirement', requirements]);
  });
  return python;
}
