// What is wrong with a form's input, as far as that can be told at once. Each rule is the one that the job applies.
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../base/errors.ts';
import type { Operation } from '../operation.ts';
import { enter } from '../perform.ts';
import { flagOf, type FieldSpec } from '../spec.ts';
import { checkInputPath, checkOutput } from './check-paths.ts';
import { relationsOf } from './relations.ts';
import { describeForForms } from './words.ts';

export interface FieldProblem {
  /** Absent if it is about the form as a whole. */
  field?: string;
  error: ErrorData;
}

/** At most one problem for each field. An output that exists is among them, as `output-exists`. */
export async function checkInput(
  operation: Operation,
  raw: Record<string, unknown>,
  context: Context,
): Promise<FieldProblem[]> {
  const { name, fields } = describeForForms(operation);
  const problems: FieldProblem[] = [];
  const isSound = (field: string): boolean => !problems.some((problem) => problem.field === field);
  async function attempt(field: string | undefined, check: () => unknown): Promise<void> {
    try {
      await check();
    } catch (thrown) {
      context.signal.throwIfAborted();
      const problem = problemOf(thrown, fields, raw, field);
      if (!problem.field || isSound(problem.field)) problems.push(problem);
    }
  }

  for (const field of fields) {
    await attempt(field.name, () => checkValue(operation.input.shape[field.name] as z.ZodType, field, raw[field.name]));
  }
  // The other rules see only the fields that are sound, so one empty field hides no other problem.
  const sound = Object.fromEntries(Object.entries(raw).filter(([field]) => isSound(field)));
  const missing = Object.fromEntries(problems.map(({ field }) => [field, z.undefined().optional()]));
  const input = enter({ ...operation, input: operation.input.extend(missing) }, sound);
  for (const field of fields.filter(({ role }) => role?.startsWith('input'))) {
    for (const path of [input[field.name] ?? []].flat() as string[]) {
      await attempt(field.name, () => checkInputPath(name, field, path));
    }
  }
  for (const { needs, blames, check } of relationsOf(name, fields)) {
    if (needs.every(isSound)) await attempt(blames, () => check(input, context));
  }
  for (const field of fields.filter(({ name, role }) => role === 'output' && input[name] !== undefined)) {
    const typed = raw[field.name] as string;
    await attempt(field.name, () => checkOutput(name, field, { ...input, typed }, problems.length === 0));
  }
  return problems;
}

/** Gives an error to the field that it names by its flag, or else by its path. */
export function problemOf(
  thrown: unknown,
  fields: FieldSpec[],
  input: Record<string, unknown>,
  known?: string,
): FieldProblem {
  const error = toBoxwoodError(thrown).toData();
  const namedIn = (text = ''): FieldSpec[] =>
    (text.match(/(?<!\S)--[a-z][a-z-]*/g) ?? []).flatMap((flag) => fields.filter(({ name }) => flagOf(name) === flag));
  const named = namedIn(error.reason);
  const given = [...named, ...namedIn(error.hint)].find(({ name }) => (input[name] ?? false) !== false);
  const holder = fields.find(
    ({ name, role }) => role && [input[name] ?? []].flat<unknown[]>().includes(error.place.path),
  );
  return { field: known ?? (given ?? named.at(0) ?? holder)?.name, error };
}

function checkValue(schema: z.ZodType, field: FieldSpec, value: unknown): void {
  const [issue] = schema.safeParse(value, { error: wordsFor }).error?.issues ?? [];
  if (!issue) return;
  // A number's own message also stands in for those of its limits.
  const isLimit = /^too_/.test(issue.code) && /^must be a (whole )?number/.test(issue.message);
  const message = isLimit ? wordsFor(issue as z.core.$ZodRawIssue) : issue.message;
  if (value !== undefined) throw new BoxwoodError('usage', `${field.label} ${message}`);
  throw new BoxwoodError('usage', field.role || field.choices ? 'Choose one' : 'Fill this in');
}

/** For the limits that have no message of their own. */
function wordsFor(issue: z.core.$ZodRawIssue): string {
  const isCount =
    issue.code === 'too_big' || issue.code === 'too_small'
      ? issue.origin !== 'number' && issue.origin !== 'int'
      : false;
  if (issue.code === 'too_big') return isCount ? 'is too long' : `must be at most ${issue.maximum}`;
  if (issue.code === 'too_small')
    return isCount ? 'must not be empty' : `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
  if (issue.code !== 'invalid_type') return 'is not one of the allowed values';
  return issue.expected === 'int' ? 'must be a whole number' : `must be a ${issue.expected}`;
}
