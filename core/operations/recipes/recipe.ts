// A recipe: operations and their inputs, in order. Its relative paths start from the recipe's own folder.
import { dirname } from 'node:path';
import * as z from 'zod';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import type { FindOperation, Operation } from '../operation.ts';
import { parseInput } from '../perform.ts';

const RECIPE_VERSION = 1;

const recipeSchema = z.object({
  formatVersion: z.number(),
  steps: z.array(z.object({ operation: z.string(), input: z.record(z.string(), z.unknown()) })),
});

export type Recipe = z.infer<typeof recipeSchema>;

export interface RecipeStep {
  operation: Operation;
  /** With defaults filled in and paths absolute. */
  input: Record<string, unknown>;
}

/** Checks every step, so that a slip in the last one shows before the first has run for an hour. */
export function readRecipe(path: string, find: FindOperation): RecipeStep[] {
  return at({ path }, () => {
    const stored = readPlainJsonFile(path) as Partial<Recipe> | null;
    if (stored?.steps || stored?.formatVersion) requireKnownVersion(stored.formatVersion, RECIPE_VERSION);
    if (!stored?.steps) throw new BoxwoodError('unknown-format', 'not a recipe: it has no "steps"');
    const parsed = recipeSchema.safeParse(stored);
    if (parsed.success) return parsed.data.steps.map((step, index) => checkedStep(step, index, dirname(path), find));
    const [issue] = parsed.error.issues;
    throw new BoxwoodError('bad-value', issue.message, { field: issue.path.join('.') });
  });
}

function checkedStep(
  { operation: name, input }: Recipe['steps'][number],
  index: number,
  folder: string,
  find: FindOperation,
): RecipeStep {
  try {
    const operation = find(name);
    if (name === 'run' || operation.mode === 'lookup') throw new BoxwoodError('usage', `"${name}" cannot be a step`);
    return { operation, input: parseInput(operation, input, folder) };
  } catch (error) {
    throw new BoxwoodError('bad-value', `step ${index + 1}: ${toBoxwoodError(error).reason}`, {}, { cause: error });
  }
}
