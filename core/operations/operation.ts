import type { z } from 'zod';
import { BoxwoodError } from '../base/boxwood-error.js';
import type { Context } from '../base/context.ts';
import { describeField } from './fields.ts';
import type { NextStep, OperationSpec } from './spec.ts';

/** One thing Boxwood can do. The command line, the window's calls and forms, and jobs are all derived from this. */
export interface Operation<Name extends string = string, Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  /** The command's words: `images build`. */
  name: Name;
  /** For forms and menus: `Build image DB`. */
  title: string;
  summary: string;
  /** Whole command lines, shown by `--help`. */
  examples: string[];
  /**
   * In the window, a `job` gets an engine of its own and a row in the jobs drawer, and a `query` is answered by the
   * long-lived engine. A `lookup` is a query that only feeds the window, and has no command.
   */
  mode: OperationSpec['mode'];
  /** It changes what it is given, and has no output field. */
  inPlace?: boolean;
  /**
   * For recipes, which otherwise take it to read all of a dataset's fields and tags: it reads them only to choose
   * samples, or it sets fields though it has an output.
   */
  datasetUse?: 'choice' | 'changes';
  input: Input;
  /** The inputs that a command takes without a flag, in order. */
  positionals?: (keyof Input['shape'] & string)[];
  /** Only where `run` gives more than `--json` is to print. */
  result?: z.ZodType<Result>;
  /**
   * Gives what `--json` prints: fields may be added, never renamed or removed. A `path` names what was made.
   * It imports its domain code with `await import`, so that listing the operations stays quick.
   */
  run(this: Operation, input: z.output<Input>, context: Context): Promise<Result>;
  /** Changes a command line's input when its result is printed for people, and not as JSON. */
  forPeople?(raw: Record<string, unknown>): Record<string, unknown>;
  /** The result for people. */
  present?(result: NoInfer<Result>, input: z.output<Input>): string;
  next?(result: NoInfer<Result>, input: z.output<Input>): NextStep[];
  /** The paths that it made or changed, where the result's `path` is not all. */
  outputs?(result: NoInfer<Result>): string[];
  /** Whether a result, though complete, means exit status 1. */
  failed?(result: NoInfer<Result>): boolean;
}

export type FindOperation = (name: string) => Operation;
/** How the table gives itself to those of its operations that need the others. */
export type LoadOperations = () => Promise<Operation[]>;

export function operationNamed(name: string, among: readonly Operation[]): Operation {
  const operation = among.find((candidate) => candidate.name === name);
  if (operation) return operation;
  const names = among.flatMap((other) => (other.mode === 'lookup' ? [] : other.name));
  throw new BoxwoodError('usage', `There is no operation ${JSON.stringify(name)}; there are ${names.join(', ')}`);
}

export function defineOperation<const Name extends string, Input extends z.ZodObject, Result>(
  operation: Operation<Name, Input, Result>,
): Operation<Name, Input, Result> {
  return operation;
}

const specs = new WeakMap<Operation, OperationSpec>();

export function describeOperation(operation: Operation): OperationSpec {
  const spec = specs.get(operation) ?? specOf(operation);
  specs.set(operation, spec);
  return spec;
}

function specOf(operation: Operation): OperationSpec {
  const { name, title, summary, examples, mode, input, positionals = [] } = operation;
  const names = new Set([...positionals, ...Object.keys(input.shape)]);
  const fields = Array.from(names, (key) =>
    describeField(key, input.shape[key] as z.ZodType, positionals.includes(key)),
  );
  const writes = operation.inPlace ?? fields.some(({ role }) => role === 'output');
  return { name, title, summary, examples, mode, writes, fields };
}
