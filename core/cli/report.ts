// What a command prints when it ends.
import { relative } from 'node:path';
import type { SkippedItem } from '../base/bad-items.ts';
import type { BoxwoodError } from '../base/errors.ts';
import { isWithin } from '../base/files.ts';
import { counted } from '../base/wording.ts';
import { describeOperation, type Operation } from '../operations/operation.ts';
import type { Outcome } from '../operations/perform.ts';
import { commandLine, type NextStep } from '../operations/spec.ts';
import { loadOperation } from '../operations/table.ts';
import type { Terminal } from './terminal.ts';

export async function printOutcome(
  operation: Operation,
  { input, result, next, failed }: Outcome,
  json: boolean,
  terminal: Terminal,
): Promise<void> {
  if (failed) process.exitCode = 1;
  if (json) return terminal.printJson(result);
  const { skipped = [] } = result as { skipped?: SkippedItem[] };
  for (const { reason } of skipped) terminal.note(`skipped: ${reason}`);
  terminal.print(operation.present?.(result, input) ?? JSON.stringify(result, null, 2));
  if (skipped.length > 0) terminal.print(`Skipped ${counted(skipped.length, 'bad item')}.`);
  const commands = await Promise.all(next.map(commandFor));
  if (commands.length > 0) terminal.print(`\nNext:\n  ${commands.join('\n  ')}`);
}

async function commandFor({ operation, input }: NextStep): Promise<string> {
  const spec = describeOperation(await loadOperation(operation));
  const shortened = { ...input };
  for (const { name, role } of spec.fields) {
    if (role && input[name] !== undefined) shortened[name] = [input[name]].flat().map(String).map(nearby);
  }
  return commandLine(spec, shortened);
}

function nearby(path: string): string {
  return isWithin(process.cwd(), path) ? relative(process.cwd(), path) || '.' : path;
}

const EXIT_INTERRUPTED = 130;

/** Returns the exit status. */
export function printFailure(
  error: BoxwoodError,
  flags: { json: boolean; verbose: boolean },
  terminal: Terminal,
): number {
  const { code, message, place, hint, stack } = error;
  if (flags.json) terminal.printJson({ error: { code, message, place, hint } });
  terminal.note(`error: ${message}${hint ? `\n${hint}` : ''}`);
  if (flags.verbose && stack) terminal.note(stack);
  return code === 'usage' ? 2 : code === 'cancelled' ? EXIT_INTERRUPTED : 1;
}
