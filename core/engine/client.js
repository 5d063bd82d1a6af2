// Plain JavaScript, like spawn.js, because the library runs it on the user's own Node.
/** @import { Context } from '../base/context.ts' */
/** @import { ClientChannel, Reply } from './protocol.ts' */
import { BoxwoodError } from '../base/boxwood-error.js';

/** How long cancelled work gets to tidy up before its process is ended. Whatever it leaves, the next build clears. */
export const CANCEL_GRACE_MS = 5000;

/** Sends work to one engine. It keeps this program alive only while it waits for a reply. */
export class EngineClient {
  /** @type {Map<number, { context: Partial<Context>, resolve(value: unknown): void, reject(error: Error): void }>} */
  #pending = new Map();
  #nextId = 1;
  /** @type {BoxwoodError | undefined} */
  #ending;
  #channel;
  #isShared;

  /**
   * @param {ClientChannel} channel
   * @param {{ isShared?: boolean }} [options] A shared engine has other work, so it is not stopped for ignoring a cancel.
   */
  constructor(channel, { isShared = false } = {}) {
    this.pid = channel.pid;
    this.#channel = channel;
    this.#isShared = isShared;
    channel.onMessage((reply) => this.#receive(reply));
    channel.onEnd((reason) => this.close(reason));
    channel.keepAlive(false);
  }

  /** @returns {boolean} */
  get isOpen() {
    return !this.#ending;
  }

  /** @type {<Value>(name: string, input: unknown, context?: Partial<Context>) => Promise<Value>} */
  async run(name, input, context = {}) {
    if (this.#ending) throw this.#ending;
    if (context.signal?.aborted) throw new BoxwoodError('cancelled', 'Cancelled');
    const id = this.#nextId++;
    try {
      this.#channel.send({ type: 'run', id, name, input });
    } catch (error) {
      throw new BoxwoodError('usage', `An input must be plain data: ${/** @type {Error} */ (error).message}`);
    }
    /** @type {NodeJS.Timeout | undefined} */
    let grace;
    const cancel = () => {
      this.#channel.send({ type: 'cancel', id });
      if (!this.#isShared) grace = setTimeout(() => this.close(), CANCEL_GRACE_MS);
    };
    context.signal?.addEventListener('abort', cancel);
    this.#channel.keepAlive(true);
    return new Promise((resolve, reject) => this.#pending.set(id, { context, resolve, reject })).finally(() => {
      clearTimeout(grace);
      context.signal?.removeEventListener('abort', cancel);
      this.#pending.delete(id);
      this.#channel.keepAlive(this.#pending.size > 0);
    });
  }

  /** Stops the engine. Runs that are under way, and any later ones, fail with `reason`. */
  close(reason = new BoxwoodError('cancelled', 'Cancelled')) {
    this.#ending ??= reason;
    this.#channel.close();
    for (const { reject } of this.#pending.values()) reject(this.#ending);
  }

  /** @type {(reply: Reply) => void} */
  #receive(reply) {
    const pending = this.#pending.get(reply.id);
    if (reply.type === 'progress') pending?.context.progress?.(reply.progress);
    else if (reply.type === 'warning') pending?.context.warn?.(reply.message);
    else if (reply.type === 'done') pending?.resolve(reply.value);
    else pending?.reject(BoxwoodError.fromData(reply.error));
  }
}
