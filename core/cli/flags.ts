import { flagOf, type FieldSpec } from '../operations/spec.ts';

/** Flags that every command takes, with their help. */
export const GLOBAL_FLAGS = {
  '--json': 'Print one JSON document on stdout',
  '--verbose': 'Show a stack trace with an error',
};

/** A switch that is on by default can only be turned off. */
export function spelledFlag(field: FieldSpec): string {
  const flag = flagOf(field.name);
  return field.type === 'boolean' && field.default ? `--no-${flag.slice(2)}` : flag;
}
