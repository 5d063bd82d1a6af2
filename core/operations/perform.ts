// Checks an input and runs one operation on it.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { z } from 'zod';
import type { Context } from '../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { noteRank } from '../compute/gpu/allotment.ts';
import { databaseMeantBy } from '../tools/inspection/meant-database.ts';
import { describeOperation, type Operation } from './operation.ts';
import { flagOf, type FieldSpec, type NextStep } from './spec.ts';
import { wrongKey } from './wrong-key.ts';

/** Validates an input, fills in defaults, and makes its paths absolute against `baseFolder`. */
export function parseInput(operation: Operation, raw: unknown, baseFolder = process.cwd()): Record<string, unknown> {
  const { fields } = describeOperation(operation);
  const parsed = operation.input.strict().safeParse(raw, { reportInput: true });
  if (!parsed.success) {
    // A misspelt key also makes the right one missing, which would be the less helpful message.
    const unknown = parsed.error.issues.find((issue) => issue.code === 'unrecognized_keys');
    if (!unknown) throw usageError(parsed.error.issues[0], fields);
    const keys = fields.map(({ name }) => name);
    throw new BoxwoodError('usage', wrongKey(unknown.keys[0], keys, `"${operation.name}"`));
  }
  const input: Record<string, unknown> = parsed.data;
  for (const { name, role } of fields) {
    const value = input[name] as string | string[] | undefined;
    if (!role || value === undefined) continue;
    const absolute = (path: string): string =>
      role === 'input-or-name' && !existsSync(resolve(baseFolder, path)) ? path : resolve(baseFolder, path);
    input[name] = Array.isArray(value) ? value.map(absolute) : absolute(value);
  }
  return input;
}

function usageError(issue: z.core.$ZodIssue, fields: FieldSpec[]): BoxwoodError {
  const field = fields.find(({ name }) => name === issue.path[0]);
  if (!field) return new BoxwoodError('usage', issue.message);
  const subject = field.positional ? field.valueName : flagOf(field.name);
  if (issue.input === undefined) return new BoxwoodError('usage', `${subject} is required`);
  const problem = field.choices ? `must be one of ${field.choices.join(', ')}` : issue.message;
  return new BoxwoodError('usage', `${subject}: ${problem} (got ${JSON.stringify(issue.input)})`);
}

/** A finished operation, with what the terminal and the window say about it. */
export interface Outcome {
  input: Record<string, unknown>;
  result: unknown;
  /** The paths that it made or changed. */
  outputs: string[];
  next: NextStep[];
  failed: boolean;
  /** The result as the command line prints it. An engine adds this for the window. */
  text?: string;
}

/** It throws only `BoxwoodError`. */
export async function perform(
  operation: Operation,
  raw: unknown,
  context: Context,
  baseFolder?: string,
): Promise<Outcome> {
  try {
    const input = enter(operation, raw, baseFolder);
    if (typeof input.rank === 'number' && Number(input.world) > 1) noteRank(input.rank);
    const encoding = input.encoding as string | undefined;
    const whole = await runExplained(operation, input, { ...context, encoding });
    const result = operation.result?.parse(whole) ?? whole;
    const next = operation.next?.(result, input) ?? [];
    return { input, result, outputs: outputsOf(operation, result), next, failed: operation.failed?.(result) ?? false };
  } catch (error) {
    throw toBoxwoodError(error);
  }
}

function outputsOf(operation: Operation, result: unknown): string[] {
  if (operation.outputs) return operation.outputs(result);
  return describeOperation(operation).writes ? [(result as { path?: string }).path ?? []].flat() : [];
}

/** Parses an input and resolves the DBs that its paths mean. A lookup's paths are resolved already. */
export function enter(operation: Operation, raw: unknown, baseFolder?: string): Record<string, unknown> {
  const input = parseInput(operation, raw, baseFolder);
  if (operation.mode === 'lookup') return input;
  for (const { name } of describeOperation(operation).fields.filter(takesDatabase)) {
    const value = input[name] as string | string[] | undefined;
    if (value) input[name] = Array.isArray(value) ? value.map(databaseMeantBy) : databaseMeantBy(value);
  }
  return input;
}

function takesDatabase({ accepts = [], asGiven }: FieldSpec): boolean {
  return asGiven === undefined ? accepts.includes('image-db') || accepts.includes('text-db') : !asGiven;
}

async function runExplained(operation: Operation, input: Record<string, unknown>, context: Context): Promise<unknown> {
  try {
    return await operation.run(input, context);
  } catch (error) {
    const { explainWrongInput } = await import('./wrong-input.ts');
    throw await explainWrongInput(toBoxwoodError(error), input, describeOperation(operation).fields);
  }
}
