import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../core/setup/places.js';
import { ensurePython } from '../../scripts/python.js';
import { need } from './prerequisites.ts';

const failures = new Map();

/**
 * Returns a function that runs Python code and gives back what it left in `result`, through JSON. The code sees its
 * arguments as `args`, and can import the modules in test/interop.
 */
export function python(context, environment = 'base') {
  let interpreter;
  try {
    if (!failures.has(environment)) interpreter = ensurePython(environment);
  } catch (error) {
    failures.set(environment, error.message);
  }
  need(context, interpreter, `Python could not be set up: ${failures.get(environment)}`);
  return (code, args = {}) => {
    const script = `import json, sys\nargs = json.load(sys.stdin)\nresult = None\n${dedent(code)}\nprint("\\n" + json.dumps(result))`;
    const env = {
      ...process.env,
      PYTHONPATH: join(packageRoot, 'test/interop'),
      PYTHONDONTWRITEBYTECODE: '1',
      HF_HUB_OFFLINE: '1',
    };
    const input = JSON.stringify(args);
    const run = spawnSync(interpreter, ['-c', script], { input, env, encoding: 'utf8', maxBuffer: 1 << 30 });
    if (run.status !== 0) throw new Error(`Python failed:\n${run.stderr}`);
    return JSON.parse(run.stdout.slice(run.stdout.trimEnd().lastIndexOf('\n')));
  };
}

function dedent(code) {
  const indent = /^ *(?=\S)/m.exec(code)[0].length;
  return code.replace(new RegExp(`^ {0,${indent}}`, 'gm'), '');
}
