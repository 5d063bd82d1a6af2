// Makes the photos that a page shows, beside the data and no larger than asked.
import { availableParallelism } from 'node:os';
import { EngineClient } from '../engine/client.js';
import type { EngineCommand } from '../engine/protocol.ts';
import { spawnEngine } from '../engine/spawn.js';
import type { Outcome } from '../operations/perform.ts';
import type { OperationInput } from '../operations/table.ts';
import type { ShownPhoto } from '../tools/browsing/shrink-photo.ts';
import { NewestFirst } from './newest-first.ts';

const THREADS = Math.min(8, availableParallelism());

export const PHOTO_LOOKUPS = ['lookup sample photo', 'lookup photo file'] as const;
type PhotoLookup = (typeof PHOTO_LOOKUPS)[number];

/** It has an engine of its own, so that photos never wait for a filter, and one that crashes a decoder ends no query. */
export class PhotoServer {
  readonly #command: EngineCommand;
  /** Twice the threads, so that they never wait for the next request. */
  readonly #queue = new NewestFirst(THREADS * 2);
  #engine: EngineClient | undefined;

  constructor(command: EngineCommand) {
    this.#command = { ...command, env: { ...command.env, UV_THREADPOOL_SIZE: String(THREADS) } };
  }

  async make<Name extends PhotoLookup>(
    name: Name,
    input: OperationInput<Name>,
    signal: AbortSignal,
  ): Promise<ShownPhoto> {
    return (await this.#queue.run(() => this.start().run<Outcome>(name, input), signal)).result as ShownPhoto;
  }

  /** Call it ahead of the first photo, which then need not wait for the engine. */
  start(): EngineClient {
    if (this.#engine?.isOpen) return this.#engine;
    this.#engine = new EngineClient(spawnEngine(this.#command), { isShared: true });
    // The first photo reports whatever is wrong.
    this.#engine.run('lookup photo decoder', {}).catch(() => {});
    return this.#engine;
  }

  close(): void {
    this.#queue.clear();
    this.#engine?.close();
  }
}
