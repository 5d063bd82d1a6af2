import { basename, dirname, extname, isAbsolute, join, relative } from 'node:path';
import { isWithin } from '../base/files.ts';
import type { Recipe } from '../operations/recipes/recipe.ts';
import type { OperationSpec } from '../operations/spec.ts';
import { fieldsOf, pathsOf } from './lineage.ts';
import type { HistoryStep } from './model.ts';

/** Options that a saved recipe leaves out, because they suit only one run on one machine. */
const LEFT_OUT = ['force', 'threads'];

/**
 * The recipe to save at `file`. Its outputs go to a folder beside it, and later steps read them there, so a replay
 * works at once and does not replace what the window built.
 */
export function recipeOf(steps: HistoryStep[], specs: OperationSpec[], file: string): Recipe {
  const built = `${basename(file, extname(file))}-built`;
  const moved = new Map<string, string>();
  const relocate = (path: string): string => {
    if (!isAbsolute(path)) return path;
    const output = [...moved].findLast(([from]) => isWithin(from, path));
    if (output) return join(output[1], relative(output[0], path));
    return isWithin(dirname(file), path) ? `./${relative(dirname(file), path)}` : path;
  };
  const saved = steps.map((step) => {
    const before = new Set(moved.keys());
    for (const output of pathsOf(step, specs, 'output')) {
      if (!before.has(output)) moved.set(output, freePlace(built, output, [...moved.values()]));
    }
    const input = fieldsOf(step, specs).flatMap(({ name, role, default: fallback }) => {
      const value = step.input[name];
      if (value === undefined || LEFT_OUT.includes(name) || JSON.stringify(value) === JSON.stringify(fallback))
        return [];
      return [[name, !role ? value : Array.isArray(value) ? value.map(relocate) : relocate(value as string)] as const];
    });
    return { operation: step.operation, input: Object.fromEntries(input) };
  });
  return { formatVersion: 1, steps: saved };
}

/** An output keeps its name, since a package is named after it. `img_db/coco` and `txt_db/coco` get a folder each. */
function freePlace(folder: string, output: string, taken: string[]): string {
  let place = join(folder, basename(output));
  for (let copy = 2; taken.includes(place); copy++) {
    place = join(folder, `${basename(dirname(output))}-${copy}`, basename(output));
  }
  return place;
}
