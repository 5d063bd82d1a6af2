// A browser downloads by address, and can send no token with one. So each download gets an address that works once.
import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { closing } from '../base/closing.ts';

const VALID_MS = 60_000;

export class Downloads {
  /** By route. */
  readonly #offered = new Map<string, string>();

  offer(path: string): string {
    const route = `download/${randomUUID()}`;
    this.#offered.set(route, path);
    setTimeout(() => this.#offered.delete(route), VALID_MS).unref();
    return route;
  }

  /** Undefined if nothing is offered there. */
  send(route: string, response: ServerResponse): Promise<void> | undefined {
    const path = this.#offered.get(route);
    this.#offered.delete(route);
    return path === undefined ? undefined : sendFile(path, response);
  }
}

async function sendFile(path: string, response: ServerResponse): Promise<void> {
  const name = encodeURIComponent(basename(path)).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  await closing(await open(path), async (file) => {
    response.writeHead(200, {
      'Content-Type': 'application/octet-stream',
      // Without it, a browser would take a download that was cut short for a whole one.
      'Content-Length': (await file.stat()).size,
      'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
    });
    await pipeline(file.createReadStream({ autoClose: false }), response);
  });
}
