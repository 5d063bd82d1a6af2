// What plain HTTP serves: the page, a form for the token, and downloads. All data goes over the WebSocket.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import type { Downloads } from './downloads.ts';
import type { Gate } from './gate.ts';
import { CONTENT_POLICY, type PageFile } from './page-files.ts';

const LARGEST_FORM_BYTES = 1024;

const HEADERS = new Map([
  ['Content-Security-Policy', CONTENT_POLICY],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'strict-origin'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);

const FORM_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";
const TOKEN_FORM = `<!doctype html>
<html lang="en" style="color-scheme: light dark; font: 15px/1.5 system-ui">
<meta charset="utf-8"><title>Token needed</title>
<form method="post" action="./" style="max-width: 26em; margin: 25vh auto">
<h1 style="font-size: 20px">This page needs its token</h1>
<p><label for="token">Open the whole address that the server printed at its start, or paste the token from it here.</label></p>
<p style="display: flex; gap: 8px"><input id="token" name="token" type="password" autofocus required style="flex: 1; font: inherit; padding: 4px 8px">
<button style="font: inherit; padding: 4px 16px">Open</button></p>
</form>`;

export class WebRoutes {
  readonly #gate: Gate;
  readonly #downloads: Downloads;
  readonly #files: Map<string, PageFile & { gzipped?: Buffer }>;

  constructor(gate: Gate, downloads: Downloads, files: Map<string, PageFile>) {
    [this.#gate, this.#downloads, this.#files] = [gate, downloads, files];
  }

  async respond(
    route: string,
    query: URLSearchParams,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<unknown> {
    const gate = this.#gate;
    response.setHeaders(HEADERS);
    if (gate.isForeign(request)) return refuse(response, 403);
    if (route === '' && request.method === 'POST') return this.#signIn(request, response);
    if (query.has('token')) {
      if (!gate.isToken(query.get('token'))) return askForToken(route, response);
      response.setHeader('Set-Cookie', gate.cookie);
    } else if (!gate.mayLoadPage(request)) return askForToken(route, response);
    if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(response, 405);
    return this.#downloads.send(route, response) ?? this.#sendPageFile(route, request, response);
  }

  /** For those who would keep the token out of a proxy's log. The page reads it from the fragment, which is never sent. */
  async #signIn(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!(Number(request.headers['content-length']) <= LARGEST_FORM_BYTES)) return refuse(response, 413);
    const token = new URLSearchParams(await text(request)).get('token')?.trim() ?? '';
    if (!this.#gate.isToken(token)) return askForToken('', response);
    const headers = { 'Set-Cookie': this.#gate.cookie, Location: `./#${new URLSearchParams({ token })}` };
    return response.writeHead(303, headers).end();
  }

  #sendPageFile(route: string, { headers }: IncomingMessage, response: ServerResponse): unknown {
    const file = this.#files.get(route || 'index.html');
    if (!file) return refuse(response, 404);
    response.setHeader('Content-Type', file.type);
    // These are named after their content.
    if (route.startsWith('assets/')) response.setHeader('Cache-Control', 'private, max-age=31536000, immutable');
    if (!headers['accept-encoding']?.includes('gzip')) return response.end(file.bytes);
    return response.setHeader('Content-Encoding', 'gzip').end((file.gzipped ??= gzipSync(file.bytes)));
  }
}

function refuse(response: ServerResponse, status: number): unknown {
  return response.writeHead(status, { Connection: 'close' }).end();
}

function askForToken(route: string, response: ServerResponse): unknown {
  if (route !== '') return refuse(response, 401);
  return response
    .writeHead(401, { 'Content-Type': 'text/html', 'Content-Security-Policy': FORM_POLICY })
    .end(TOKEN_FORM);
}
