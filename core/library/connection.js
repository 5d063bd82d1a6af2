import { spawn } from 'node:child_process';
import { prepareEngine } from '../setup/engine.js';
import { BoxwoodError } from './error.js';

/** How long cancelled work gets to tidy up. Whatever it leaves, the next build clears. */
const CANCEL_GRACE_MS = 5000;

/**
 * @typedef {import('./api.js').RunOptions} RunOptions
 * @typedef {{ options: RunOptions, resolve(result: never): void, reject(error: unknown): void }} Call
 */

/** One engine process. It keeps the caller's program alive only during a call, and ends with it. */
export class Connection {
  #child;
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #nextId = 1;
  /** @type {BoxwoodError | undefined} */
  #ending;

  /** @param {'workbench' | 'readers'} entry */
  constructor(entry) {
    const { program, args, env } = prepared(entry);
    this.#child = spawn(program, args, {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      serialization: 'advanced',
    });
    this.#child.on('message', (/** @type {import('../workbench/protocol.ts').EngineReply} */ reply) =>
      this.#receive(reply),
    );
    this.#child.on('error', ({ message }) =>
      this.#end(new BoxwoodError('setup-failed', `The engine could not be started: ${message}`)),
    );
    this.#child.on('exit', (status, signal) =>
      this.#end(new BoxwoodError('engine-crashed', `The engine stopped with ${signal ?? `status ${status}`}`)),
    );
    this.#holdWhileBusy();
  }

  /** @returns {boolean} */
  get isOpen() {
    return !this.#ending;
  }

  /**
   * @template Result
   * @param {string} operation
   * @param {unknown} input
   * @param {RunOptions} [options]
   * @returns {Promise<Result>}
   */
  async call(operation, input, options = {}) {
    if (this.#ending) throw this.#ending;
    const { signal } = options;
    if (signal?.aborted) throw cancelled();
    const id = this.#nextId++;
    this.#send({ type: 'run', id, operation, input });
    /** @type {NodeJS.Timeout | undefined} */
    let grace;
    const cancel = () => {
      this.#send({ type: 'cancel', id });
      grace = setTimeout(() => this.#end(cancelled()), CANCEL_GRACE_MS);
    };
    signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#calls.set(id, { options, resolve, reject });
        this.#holdWhileBusy();
      });
    } finally {
      clearTimeout(grace);
      signal?.removeEventListener('abort', cancel);
      this.#calls.delete(id);
      this.#holdWhileBusy();
    }
  }

  /** @returns {void} */
  close() {
    this.#end(new BoxwoodError('usage', 'This DB has been closed'));
  }

  /**
   * @param {import('../workbench/protocol.ts').EngineRequest} request
   * @returns {void}
   */
  #send(request) {
    try {
      // A message to a dead engine is lost, and its exit then fails the call.
      this.#child.send(request, () => {});
    } catch (error) {
      throw new BoxwoodError('usage', `An input must be plain data: ${/** @type {Error} */ (error).message}`);
    }
  }

  /**
   * @param {import('../workbench/protocol.ts').EngineReply} reply
   * @returns {void}
   */
  #receive(reply) {
    const call = this.#calls.get(reply.id);
    if (!call) return;
    if (reply.type === 'progress') call.options.onProgress?.(reply.progress);
    else if (reply.type === 'warning') call.options.onWarning?.(reply.message);
    else if (reply.type === 'done') call.resolve(/** @type {never} */ (reply.outcome.result));
    else call.reject(new BoxwoodError(reply.error.code, reply.error.message, reply.error));
  }

  /**
   * Outputs are atomic, so killing the process never leaves half of one.
   * @param {BoxwoodError} reason
   * @returns {void}
   */
  #end(reason) {
    this.#ending ??= reason;
    this.#child.kill('SIGKILL');
    for (const { reject } of this.#calls.values()) reject(this.#ending);
  }

  /** @returns {void} */
  #holdWhileBusy() {
    for (const handle of [this.#child, this.#child.channel]) handle?.[this.#calls.size > 0 ? 'ref' : 'unref']();
  }
}

/** @returns {BoxwoodError} */
function cancelled() {
  return new BoxwoodError('cancelled', 'Cancelled');
}

/** @type {typeof prepareEngine} */
function prepared(entry) {
  try {
    return prepareEngine(entry);
  } catch (error) {
    throw new BoxwoodError('setup-failed', /** @type {Error} */ (error).message);
  }
}
