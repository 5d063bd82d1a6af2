import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { silentContext } from '../../../core/base/context.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { failureOf } from '../../support/errors.ts';
import { snapshot, tempFolder } from '../../support/files.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';

export function workspace() {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const made = (name) => (mkdirSync(dirname(at(name)), { recursive: true }), at(name));
  const write = (name, content) => (writeFileSync(made(name), content), at(name));
  const npy = (name, ...rows) => writeNpy(made(name), matrixOf(rows));
  /** The result, with its warnings as one text. */
  const run = async (operation, input) => {
    const warnings = [];
    const result = await runOperation(operation, input, { ...silentContext(), warn: (text) => warnings.push(text) });
    return { ...result, warnings: warnings.join('\n') };
  };
  /** The error of a run that must change nothing. */
  const refusal = async (operation, input) => {
    const before = snapshot(folder);
    const error = await failureOf(run(operation, input));
    expect(snapshot(folder)).toEqual(before);
    return error;
  };
  return { folder, at, write, npy, run, refusal };
}
