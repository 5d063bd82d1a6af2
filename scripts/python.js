import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, keyedFolder, packageRoot } from '../core/setup/places.js';
import { ensureFolder, runProgram, SetupError } from '../core/setup/steps.js';

/**
 * A virtual environment with the Python libraries that tests and benchmarks compare us with.
 * @param {string} [name] Selects `test/interop/requirements/NAME.txt`.
 * @returns {string} Its interpreter.
 */
export function ensurePython(name = 'base') {
  const requirements = join(packageRoot, 'test/interop/requirements', `${name}.txt`);
  const folder = keyedFolder(`python-${name}`, [readFileSync(requirements)]);
  const python = join(folder, 'bin', 'python');
  ensureFolder(folder, `Installing Python libraries for comparison (${name})`, () => {
    const system = findProgram('python3');
    if (!system) throw new SetupError('python3 is not on PATH.');
    runProgram(system, ['-m', 'venv', folder]);
    runProgram(python, ['-m', 'pip', 'install', '--quiet', '--requirement', requirements]);
  });
  return python;
}
