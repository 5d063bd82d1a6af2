// A recipe: operations and their inputs, in order. Its relative paths start from the recipe's own folder.
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import type { FindOperation, Operation } from '../operation.ts';
import { parseInput } from '../perform.ts';
import { wrongKey } from '../wrong-key.ts';

const RECIPE_VERSION = 1;

const stepSchema = z.object({ operation: z.string(), input: z.record(z.string(), z.unknown()) });
const recipeSchema = z.object({ formatVersion: z.number(), steps: z.array(stepSchema) });

export type Recipe = z.infer<typeof recipeSchema>;

export interface RecipeStep {
  operation: Operation;
  /** With defaults filled in and paths absolute. */
  input: Record<string, unknown>;
}

/** Checks every step, so that a slip in the last one shows before the first has run for an hour. */
export function readRecipe(path: string, find: FindOperation, context: Context): RecipeStep[] {
  return at({ path }, () => {
    const stored = readPlainJsonFile(path) as Partial<Recipe> | null;
    const warn = (message: string): void => context.warn(`${path}: ${message}`);
    if (stored?.steps || stored?.formatVersion) checkKeys(stored, recipeSchema, 'a recipe', warn);
    if (stored?.steps || stored?.formatVersion) requireKnownVersion(stored.formatVersion, RECIPE_VERSION);
    if (!stored?.steps)
      throw new BoxwoodError('unknown-format', 'not a recipe: it has no "steps"; a recipe takes formatVersion, steps');
    for (const [index, step] of [stored.steps].flat().entries())
      checkKeys(step, stepSchema, 'a step', warn, `step ${index + 1}: `);
    const parsed = recipeSchema.safeParse(stored);
    if (parsed.success) return parsed.data.steps.map((step, index) => checkedStep(step, index, dirname(path), find));
    const [issue] = parsed.error.issues;
    throw new BoxwoodError('bad-value', issue.message, { field: issue.path.join('.') });
  });
}

/** A further key beside the right ones, such as a comment, only gets a warning: earlier releases ran such recipes. */
function checkKeys(value: unknown, schema: z.ZodObject, owner: string, warn: Context['warn'], prefix = ''): void {
  const keys = Object.keys(schema.shape);
  const given = value?.constructor === Object ? Object.keys(value) : [];
  const messages = given.filter((key) => !keys.includes(key)).map((key) => prefix + wrongKey(key, keys, owner));
  if (keys.every((key) => given.includes(key))) for (const message of messages) warn(`${message}. It is ignored`);
  else if (messages.length > 0) throw new BoxwoodError('bad-value', messages.join('\n'));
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
