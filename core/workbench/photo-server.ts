// Answers the window's requests for the photos of samples, whatever carries them.
import { availableParallelism } from 'node:os';
import { toBoxwoodError } from '../base/errors.ts';
import { EngineClient } from '../engine/client.js';
import type { EngineCommand } from '../engine/protocol.ts';
import { spawnEngine } from '../engine/spawn.js';
import type { Outcome } from '../operations/perform.ts';
import { SHAPE_HEADER } from '../tools/browsing/photo-shape.ts';
import type { ShownPhoto } from '../tools/browsing/shrink-photo.ts';
import { NewestFirst } from './newest-first.ts';

const THREADS = Math.min(8, availableParallelism());

/** It has an engine of its own, so that photos never wait for a filter, and one that crashes a decoder ends no query. */
export class PhotoServer {
  readonly #command: EngineCommand;
  readonly #mayServe: (dataset: string) => boolean;
  /** Twice the threads, so that they never wait for the next request. */
  readonly #queue = new NewestFirst(THREADS * 2);
  #engine: EngineClient | undefined;

  constructor(command: EngineCommand, mayServe: (dataset: string) => boolean) {
    this.#command = { ...command, env: { ...command.env, UV_THREADPOOL_SIZE: String(THREADS) } };
    this.#mayServe = mayServe;
  }

  /** For a URL from `samplePhotoUrl`. The body of a refusal says why. */
  async respond({ url, signal }: Pick<Request, 'url' | 'signal'>): Promise<Response> {
    const { path = '', id, photo, size } = Object.fromEntries(new URL(url).searchParams);
    if (!this.#mayServe(path)) return new Response('this dataset is not in the catalog', { status: 403 });
    const input = { path, id, photo: Number(photo), size: Number(size) };
    try {
      const { result } = await this.#queue.run(() => this.start().run<Outcome>('lookup sample photo', input), signal);
      const { bytes, type, shape } = result as ShownPhoto;
      return new Response(bytes as Uint8Array<ArrayBuffer>, {
        headers: { 'Content-Type': type, [SHAPE_HEADER]: JSON.stringify(shape) },
      });
    } catch (thrown) {
      const { code, reason } = toBoxwoodError(thrown);
      return new Response(reason, { status: code === 'cancelled' ? 503 : code === 'usage' ? 400 : 404 });
    }
  }

  /** Call it ahead of the first photo, which then need not wait for the engine. */
  start(): EngineClient {
    if (!this.#engine?.isOpen) this.#engine = new EngineClient(spawnEngine(this.#command), { isShared: true });
    return this.#engine;
  }

  close(): void {
    this.#queue.clear();
    this.#engine?.close();
  }
}
