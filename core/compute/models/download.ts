// One file from the hub. What has arrived waits in a hidden file, from which any later run goes on.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Context } from '../../base/context.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { hiddenBeside } from '../../storage/staging.ts';
import { inTurn } from '../slurm/turns.ts';
import { askHub, type HubAnswer } from './hub.ts';

/** `refused` is also the hub's answer for a model that does not exist. */
export type Outcome = 'saved' | 'absent' | 'refused';

const NOTE_VERSION = 1;
/** These are fetched again and compared. On a mirror that names no versions, nothing else shows a changed file. */
const OVERLAP_BYTES = 1 << 16;
const WEB_PAGE = /^\s*<(!doctype html|html|head|body)/i;

export function download(url: string, path: string, stage: string, context: Context): Promise<Outcome> {
  return inTurn(path, context, async () =>
    existsSync(path) ? 'saved' : new Download(url, path, stage, context).run(),
  );
}

class Download {
  readonly #url: string;
  readonly #path: string;
  readonly #stage: string;
  readonly #context: Context;
  readonly #part: string;
  /** Says which version of the file the part is of. */
  readonly #note: string;

  constructor(url: string, path: string, stage: string, context: Context) {
    [this.#url, this.#path, this.#stage, this.#context] = [url, path, stage, context];
    [this.#part, this.#note] = [hiddenBeside(path, 'download'), hiddenBeside(path, 'download.json')];
  }

  /** A broken connection is made again, as long as each gets further than the last. */
  async run(): Promise<Outcome> {
    for (let furthest = this.#size; ; furthest = this.#size) {
      try {
        return (await this.#attempt()) ?? (await this.#afresh());
      } catch (error) {
        if (this.#context.signal.aborted || this.#size <= furthest) throw error;
      }
    }
  }

  get #size(): number {
    return statSync(this.#part, { throwIfNoEntry: false })?.size ?? 0;
  }

  #discard(): void {
    for (const file of [this.#part, this.#note]) rmSync(file, { force: true });
  }

  async #afresh(): Promise<Outcome> {
    this.#discard();
    const outcome = await this.#attempt();
    if (outcome) return outcome;
    this.#discard();
    throw new Error('what arrived does not have the length and checksum that the server states');
  }

  /** Undefined if the part does not belong to the server's file. */
  async #attempt(): Promise<Outcome | undefined> {
    const wanted = Math.max(0, this.#size - OVERLAP_BYTES);
    const ended = new AbortController();
    try {
      const answer = await askHub(this.#url, wanted, AbortSignal.any([this.#context.signal, ended.signal]));
      const { status, headers } = answer.response;
      if (answer.isFromHub && [401, 403, 404].includes(status)) return status === 404 ? 'absent' : 'refused';
      if (status === 416 && wanted > 0) return undefined;
      if (status !== 200 && status !== 206) throw new Error(`the server answered ${status}`);
      // A proxy's login page must not stay in the cache.
      if (headers.get('content-type')?.includes('html')) throw new Error('the server sent a web page');
      return (await this.#receive(answer, status === 206 ? wanted : 0)) ? this.#keep() : undefined;
    } finally {
      ended.abort();
    }
  }

  /** Whether the part is now the whole file. */
  async #receive({ response: { headers, body }, checksum }: HubAnswer, start: number): Promise<boolean> {
    const [, first = 0, length = headers.has('content-encoding') ? null : headers.get('content-length')] =
      /^bytes (\d+)-\d+\/(\d+)$/.exec(headers.get('content-range') ?? '') ?? [];
    const total = length === null ? undefined : Number(length);
    const tag = checksum ?? headers.get('etag') ?? headers.get('last-modified');
    const note = JSON.stringify({ version: NOTE_VERSION, tag, total });
    if (Number(first) !== start) return false;
    if (start === 0) {
      writeFileSync(this.#part, '');
      writeFileSync(this.#note, note);
    } else if (!existsSync(this.#note) || readFileSync(this.#note, 'utf8') !== note) return false;

    let overlap = withFile(this.#part, (part) => Buffer.from(part.read(start, part.size - start)));
    let done = start;
    const file = await open(this.#part, 'a');
    try {
      for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
        const known = Math.min(overlap.length, chunk.length);
        if (!overlap.subarray(0, known).equals(chunk.subarray(0, known))) return false;
        overlap = overlap.subarray(known);
        await file.appendFile(chunk.subarray(known));
        this.#context.progress({ stage: this.#stage, done: (done += chunk.length), total, unit: 'bytes' });
      }
      await file.sync();
    } finally {
      await file.close();
    }
    if (done < (total ?? 0)) throw new Error(`the server sent ${done} of ${total} bytes`);
    return this.#size === (total ?? done) && (!checksum || (await this.#checksumLike(checksum)) === checksum);
  }

  async #checksumLike(stated: string): Promise<string> {
    const hash = stated.length === 64 ? createHash('sha256') : createHash('sha1').update(`blob ${this.#size}\0`);
    for await (const chunk of createReadStream(this.#part, { signal: this.#context.signal }))
      hash.update(chunk as Buffer);
    return hash.digest('hex');
  }

  #keep(): Outcome {
    const start = withFile(this.#part, (part) => Buffer.from(part.read(0, Math.min(part.size, 256))).toString());
    const isPage = WEB_PAGE.test(start);
    if (!isPage) renameSync(this.#part, this.#path);
    this.#discard();
    if (isPage) throw new Error('the server sent a web page');
    return 'saved';
  }
}
