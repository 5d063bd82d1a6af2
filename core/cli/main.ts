// The command line's engine. bin/boxwood.js starts it, and reports it if it crashes.
import { readSync } from 'node:fs';
import { CommanderError } from 'commander';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { CANCEL_GRACE_MS } from '../engine/client.js';
import { kernels } from '../native/kernels.ts';
import { GLOBAL_FLAGS } from './flags.ts';
import { createProgram } from './program.ts';
import { printFailure } from './report.ts';
import { Terminal } from './terminal.ts';

const LAUNCHER_DESCRIPTOR = 3;

const args = process.argv.slice(2);
const flags = { json: args.includes('--json'), verbose: args.includes('--verbose') };
const cancellation = new AbortController();
const terminal = new Terminal(cancellation.signal);

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    if (signal === 'SIGHUP' && terminal.onHangUp) return terminal.onHangUp();
    cancellation.abort();
    setTimeout(
      () => process.exit(printFailure(toBoxwoodError(cancellation.signal.reason), flags, terminal)),
      CANCEL_GRACE_MS,
    ).unref();
  });
}
// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));
process.on('uncaughtException', (error) => process.exit(printFailure(toBoxwoodError(error), flags, terminal)));

// Node exits with 0 when nothing is left to wait for, even if the command is still awaiting a promise.
process.once('beforeExit', reportStall);
main()
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) process.exitCode = printFailure(toBoxwoodError(error), flags, terminal);
    else if (error.exitCode !== 0) process.exitCode = printFailure(usageError(error), flags, terminal);
  })
  .finally(() => process.off('beforeExit', reportStall));

async function main(): Promise<void> {
  joinLauncher();
  const named = args.filter((arg) => !Object.hasOwn(GLOBAL_FLAGS, arg));
  const words = named.length === 0 ? ['open', ...args] : args;
  await (await createProgram(terminal, named)).parseAsync(words, { from: 'user' });
}

function reportStall(): never {
  throw new Error('The command stopped before it had finished');
}

function joinLauncher(): void {
  kernels().dieWithParent();
  // It may have been killed before that took hold.
  if (Number(process.env.BOXWOOD_LAUNCHER_PID ?? process.ppid) !== process.ppid) process.exit(1);
  if (!process.env.BOXWOOD_LAUNCHER_PID) return;
  // It sends a byte once it knows that this engine was built from today's sources.
  if (readSync(LAUNCHER_DESCRIPTOR, Buffer.alloc(1)) === 0) process.exit(1);
  // The launcher reads what V8 prints as it aborts, and says it in one sentence.
  kernels().sendNativeErrorsTo(LAUNCHER_DESCRIPTOR);
  delete process.env.BOXWOOD_LAUNCHER_PID;
}

function usageError({ code, message }: CommanderError): BoxwoodError {
  const reason = code === 'commander.help' ? 'A command is missing' : message.replace(/^error: /, '');
  return new BoxwoodError('usage', reason, {}, { hint: 'Add --help to see the usage.' });
}
