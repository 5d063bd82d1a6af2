// What plain HTTP serves: the page, a form for the token, and downloads. All data goes over the WebSocket.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import type { Downloads } from './downloads.ts';
import type { Gate } from './gate.ts';
import type { Page } from './page.ts';

const LARGEST_FORM_BYTES = 1024;

const HEADERS = new Map([
  ['Content-Security-Policy', "default-src 'none'"],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['Referrer-Policy', 'strict-origin'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);

const FORM_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";
const WRONG_TOKEN =
  '<p role="alert"><strong>That is not this server&#39;s token.</strong> Each start has a new one.</p>';
const tokenForm = (note: string): string => `<!doctype html>
<html lang="en" style="color-scheme: light dark; font: 15px/1.5 system-ui">
<meta charset="utf-8"><title>Token needed</title>
<form method="post" action="./" style="max-width: 26em; margin: 25vh auto">
<h1 style="font-size: 20px">This page needs its token</h1>
<p><label for="token">Open the whole address that the server printed at its start, or paste the token from it here.</label></p>
<p style="display: flex; gap: 8px"><input id="token" name="token" type="password" autofocus required style="flex: 1; font: inherit; padding: 4px 8px">
<button style="font: inherit; padding: 4px 16px">Open</button></p>
${note}</form>`;

export class WebRoutes {
  readonly #gate: Gate;
  readonly #downloads: Downloads;
  readonly #page: Page;
  readonly #gzipped: Buffer;

  constructor(gate: Gate, downloads: Downloads, page: Page) {
    [this.#gate, this.#downloads, this.#page, this.#gzipped] = [gate, downloads, page, gzipSync(page.html)];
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
      if (!gate.isToken(query.get('token'))) return askForToken(route, response, WRONG_TOKEN);
      response.setHeader('Set-Cookie', gate.cookie);
    } else if (!gate.mayLoadPage(request)) return askForToken(route, response);
    if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(response, 405);
    if (route === '') return this.#sendPage(request, response);
    return this.#downloads.send(route, response) ?? refuse(response, 404);
  }

  /** For those who would keep the token out of a proxy's log. The page reads it from the fragment, which is never sent. */
  async #signIn(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!(Number(request.headers['content-length']) <= LARGEST_FORM_BYTES)) return refuse(response, 413);
    const token = new URLSearchParams(await text(request)).get('token')?.trim() ?? '';
    if (!this.#gate.isToken(token)) return askForToken('', response, WRONG_TOKEN);
    const headers = { 'Set-Cookie': this.#gate.cookie, Location: `./#${new URLSearchParams({ token })}` };
    return response.writeHead(303, headers).end();
  }

  #sendPage(request: IncomingMessage, response: ServerResponse): unknown {
    const { html, headers } = this.#page;
    if (!request.headers['accept-encoding']?.includes('gzip')) return response.writeHead(200, headers).end(html);
    return response.writeHead(200, { ...headers, 'Content-Encoding': 'gzip' }).end(this.#gzipped);
  }
}

function refuse(response: ServerResponse, status: number): unknown {
  return response.writeHead(status, { Connection: 'close' }).end();
}

function askForToken(route: string, response: ServerResponse, note = ''): unknown {
  if (route !== '') return refuse(response, 401);
  return response
    .writeHead(401, { 'Content-Type': 'text/html', 'Content-Security-Policy': FORM_POLICY })
    .end(tokenForm(note));
}
