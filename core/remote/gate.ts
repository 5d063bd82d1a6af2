// Who may come in. Loopback is open to everyone on a shared machine, and to every site that the user's browser shows.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { TOKEN_PROTOCOL } from './protocol.ts';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

export class Gate {
  readonly #token: string | undefined;
  readonly #publicUrl: URL | undefined;

  /** There is no token where the mode of a Unix socket keeps others out. */
  constructor(token: string | undefined, publicUrl: URL | undefined) {
    this.#token = token;
    this.#publicUrl = publicUrl;
  }

  /** Whether it is meant for another host, as after DNS rebinding, or comes from another site's page. */
  isForeign({ headers }: IncomingMessage): boolean {
    const { host, origin, 'sec-fetch-site': site = 'none', 'sec-fetch-mode': mode } = headers;
    const named = URL.parse(`http://${host}`);
    if (!named || named.href !== `${named.origin}/`) return true;
    // Any port will do, since a tunnel may end at another.
    const isLoopback = LOOPBACK_NAMES.includes(named.hostname);
    if (!isLoopback && named.hostname !== this.#publicUrl?.hostname) return true;
    if (origin !== undefined) return origin !== this.#publicUrl?.origin && !(isLoopback && origin === named.origin);
    return site !== 'none' && site !== 'same-origin' && mode !== 'navigate';
  }

  isToken(given: string | null): boolean {
    return this.#token === undefined || isSame(given ?? '', this.#token);
  }

  mayCall({ headers }: IncomingMessage): boolean {
    const offered = headers['sec-websocket-protocol']?.split(/\s*,\s*/) ?? [];
    return this.isToken(offered.find((name) => name.startsWith(TOKEN_PROTOCOL))?.slice(TOKEN_PROTOCOL.length) ?? null);
  }

  /** A browser sends a cookie to every port of a host. So the cookie opens only the page's code, and no data. */
  mayLoadPage(request: IncomingMessage): boolean {
    const given = parseCookie(request.headers.cookie ?? '')[this.#cookieName];
    return this.#token === undefined || isSame(given ?? '', this.#derived('page'));
  }

  /** Without a path, it holds for whatever prefix a proxy has put before ours. */
  get cookie(): string {
    const [name, value] = [this.#cookieName, this.#derived('page')];
    return stringifySetCookie({ name, value, httpOnly: true, sameSite: 'lax' });
  }

  /** Each server has its own, so that two on one host do not replace each other's. */
  get #cookieName(): string {
    return `boxwood-${this.#derived('name').slice(0, 8)}`;
  }

  #derived(purpose: string): string {
    return createHmac('sha256', this.#token ?? '')
      .update(purpose)
      .digest('hex');
  }
}

function isSame(given: string, secret: string): boolean {
  const [a, b] = [given, secret].map((text) => createHash('sha256').update(text).digest());
  return timingSafeEqual(a, b);
}
