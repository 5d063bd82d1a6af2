import { spawn, type ChildProcess } from 'node:child_process';
import { constants, getPriority, setPriority } from 'node:os';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import type { EngineOutcome, EngineReply, EngineRequest } from './protocol.ts';

const STDERR_KEPT = 4000;
const BACKGROUND_PRIORITY = constants.priority.PRIORITY_BELOW_NORMAL;

export interface EngineCommand {
  program: string;
  args: string[];
  /** Added to the environment. */
  env: Record<string, string>;
}

interface Pending {
  context: Context;
  resolve(outcome: EngineOutcome): void;
  reject(error: BoxwoodError): void;
}

/** An engine process that starts on first use, and again on the first use after a crash. */
export class Engine {
  readonly #command: EngineCommand;
  readonly #isBackground: boolean;
  readonly #pending = new Map<number, Pending>();
  #child: ChildProcess | undefined;
  #nextId = 1;

  /** A background engine gets only the processor time that the window leaves. */
  constructor(command: EngineCommand, { isBackground = false } = {}) {
    this.#command = command;
    this.#isBackground = isBackground;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async run(operation: string, input: unknown, context: Context): Promise<EngineOutcome> {
    context.signal.throwIfAborted();
    const id = this.#nextId++;
    const child = (this.#child ??= this.#start());
    // A message to a dead engine is lost, and its exit then fails the request.
    const send = (request: EngineRequest): void => void child.send(request, () => {});
    const cancel = (): void => send({ type: 'cancel', id });
    context.signal.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { context, resolve, reject });
        send({ type: 'run', id, operation, input });
      });
    } finally {
      this.#pending.delete(id);
      context.signal.removeEventListener('abort', cancel);
    }
  }

  /** Kills the process. Outputs are atomic, so this never leaves half of one. */
  stop(): void {
    const child = this.#child;
    if (child) this.#lose(child, new BoxwoodError('cancelled', 'Cancelled'));
    child?.kill('SIGKILL');
  }

  #start(): ChildProcess {
    const { program, args, env } = this.#command;
    const child = spawn(program, args, {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    if (this.#isBackground && child.pid) setPriority(child.pid, Math.max(getPriority(), BACKGROUND_PRIORITY));
    let stderr = '';
    child.stderr?.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-STDERR_KEPT)));
    child.on('message', (reply: EngineReply) => this.#receive(reply));
    child.on('error', ({ message }) => {
      this.#lose(child, new BoxwoodError('setup-failed', `The engine could not be started: ${message}`));
    });
    child.on('close', (status, signal) => this.#lose(child, crashError(status, signal, stderr)));
    return child;
  }

  #receive(reply: EngineReply): void {
    const pending = this.#pending.get(reply.id);
    if (reply.type === 'progress') pending?.context.progress(reply.progress);
    else if (reply.type === 'warning') pending?.context.warn(reply.message);
    else if (reply.type === 'done') pending?.resolve(reply.outcome);
    else pending?.reject(BoxwoodError.fromData(reply.error));
  }

  #lose(child: ChildProcess, error: BoxwoodError): void {
    if (child !== this.#child) return;
    this.#child = undefined;
    for (const { reject } of this.#pending.values()) reject(error);
  }
}

function crashError(status: number | null, signal: NodeJS.Signals | null, stderr: string): BoxwoodError {
  const hint =
    signal === 'SIGKILL'
      ? 'It was killed, or the machine ran out of memory. Existing files are untouched.'
      : 'An input is probably damaged. Existing files are untouched.';
  const error = new BoxwoodError(
    'engine-crashed',
    `The engine stopped with ${signal ?? `status ${status}`}`,
    {},
    { hint },
  );
  error.stack = stderr;
  return error;
}
