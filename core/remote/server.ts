// One workbench, served to any number of pages through one port or socket.
import { createServer, STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import * as z from 'zod';
import { BoxwoodError } from '../base/errors.ts';
import { call, type WorkbenchHost } from '../workbench/call.ts';
import { answer, WORKBENCH_CALLS } from '../workbench/calls.ts';
import { readResultPart, requireResult } from '../workbench/results.ts';
import { Workbench, type WorkbenchOptions } from '../workbench/workbench.ts';
import { Downloads } from './downloads.ts';
import { Gate } from './gate.ts';
import { readPage } from './page.ts';
import { LARGEST_MESSAGE_BYTES, SOCKET_ROUTE, SUBPROTOCOL } from './protocol.ts';
import { Sessions } from './sessions.ts';
import { WebRoutes } from './web-routes.ts';

interface ServerHost extends WorkbenchHost {
  downloads: Downloads;
}

export const SERVER_CALLS = {
  ...WORKBENCH_CALLS,
  /** For a browser. Returns a relative address. */
  'files.download': call({ path: z.string() }, async ({ path }, { workbench, downloads }: ServerHost) =>
    downloads.offer(await requireResult(workbench, path)),
  ),
  /** For a window, whose SSH link carries only calls. */
  'files.read': call({ path: z.string(), offset: z.int().min(0) }, async ({ path, offset }, { workbench }) =>
    readResultPart(await requireResult(workbench, path), offset),
  ),
};

export interface ServerOptions extends Omit<WorkbenchOptions, 'emit'> {
  /** The window's bundle, which holds the page. */
  bundle: string;
  paths: string[];
  token?: string;
  /** The page's address behind a proxy. */
  publicUrl?: URL;
}

export class WorkbenchServer {
  /** Not yet listening. */
  readonly http: Server;
  readonly #workbench: Workbench;
  readonly #sessions: Sessions;
  readonly #prefix: string;
  readonly #paths: string[];

  constructor({ bundle, paths, token, publicUrl, ...options }: ServerOptions) {
    const [gate, downloads] = [new Gate(token, publicUrl), new Downloads()];
    const routes = new WebRoutes(gate, downloads, readPage(bundle));
    const workbench = new Workbench({ ...options, emit: (name, payload) => this.#sessions.announce(name, payload) });
    [this.#workbench, this.#paths] = [workbench, paths];
    this.#prefix = publicUrl?.pathname ?? '/';
    this.#sessions = new Sessions((name, args) =>
      answer<ServerHost>(SERVER_CALLS, name, args, { workbench, downloads, startPaths: paths }),
    );
    const sockets = new WebSocketServer({
      noServer: true,
      maxPayload: LARGEST_MESSAGE_BYTES,
      perMessageDeflate: { zlibDeflateOptions: { level: 1 } },
      handleProtocols: () => SUBPROTOCOL,
    });
    this.http = createServer((request, response) => {
      routes.respond(...this.#addressOf(request), request, response).catch(() => response.destroy());
    });
    this.http.on('upgrade', (request, stream, head) => {
      const [route, query] = this.#addressOf(request);
      const session = query.get('session');
      if (gate.isForeign(request)) refuseUpgrade(stream, 403);
      else if (!gate.mayCall(request)) refuseUpgrade(stream, 401);
      else if (route !== SOCKET_ROUTE || !session) refuseUpgrade(stream, 404);
      else sockets.handleUpgrade(request, stream, head, (socket) => this.#sessions.join(session, socket));
    });
  }

  /** Starts the engines and opens the paths now, so that a bad one is told in the terminal and no page waits for them. */
  async prepare(): Promise<void> {
    this.#workbench.photos.start();
    await this.#workbench.operations();
    const [error] = (await this.#workbench.open([...this.#paths])).errors;
    if (error) throw BoxwoodError.fromData(error);
  }

  get isInUse(): boolean {
    return this.#sessions.hasPages || this.#workbench.jobs.active().length > 0;
  }

  close(): void {
    this.http.close();
    this.http.closeAllConnections();
    this.#sessions.close();
    this.#workbench.close();
  }

  /** Some proxies take their prefix off the path, and others leave it. */
  #addressOf({ url = '' }: IncomingMessage): [route: string, query: URLSearchParams] {
    const [path, ...query] = url.split('?');
    return [path.slice(path.startsWith(this.#prefix) ? this.#prefix.length : 1), new URLSearchParams(query.join('?'))];
  }
}

function refuseUpgrade(stream: Duplex, status: number): void {
  stream.on('error', () => {});
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
}
