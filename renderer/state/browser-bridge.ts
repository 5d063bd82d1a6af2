// In a browser, the page reaches the workbench over a WebSocket to the server that it came from.
import { BoxwoodError } from '../../core/base/errors.ts';
import { Link } from '../../core/remote/link.ts';
import { SOCKET_ROUTE, SUBPROTOCOL, TOKEN_PROTOCOL } from '../../core/remote/protocol.ts';
import type { Bridge } from '../../electron/bridge.ts';

const LONGEST_PAUSE_MS = 3000;
const TOKEN_KEY = `token for ${location.pathname}`;

export function browserBridge(): Bridge {
  keepToken();
  const events = new EventTarget();
  const onEvent = (name: string, detail: unknown): void => void events.dispatchEvent(new CustomEvent(name, { detail }));
  const link = new Link({ dial, longestPauseMs: LONGEST_PAUSE_MS, onEvent, onStatus: (now) => onEvent('link', now) });
  const call = async (name: string, args: unknown): Promise<unknown> => {
    if (name === 'link.status') return { value: link.status };
    return name === 'link.retry' ? { value: link.retry() } : link.call(name, args);
  };
  return {
    shell: 'browser',
    call: call as Bridge['call'],
    on: (name, listener) => events.addEventListener(name, (event) => listener((event as CustomEvent).detail)),
    pathOf: () => '',
  };
}

/** Out of the address, where it would be seen and copied. Unlike a cookie, storage belongs to one port. */
function keepToken(): void {
  const token = new URLSearchParams(location.search || location.hash.slice(1)).get('token');
  if (token === null) return;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(history.state, '', location.pathname);
}

async function dial(session: string): Promise<WebSocket> {
  const address = new URL(`${SOCKET_ROUTE}?session=${session}`, location.href.replace(/^http/, 'ws'));
  const socket = new WebSocket(address, [SUBPROTOCOL, TOKEN_PROTOCOL + (localStorage.getItem(TOKEN_KEY) ?? '')]);
  const isOpen = await new Promise((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  });
  if (isOpen) return socket;
  // A WebSocket does not say why it failed.
  const { status } = await fetch('./', { method: 'HEAD' }).catch(() => ({ status: 0 }));
  if (status === 401 || (status === 200 && !localStorage.getItem(TOKEN_KEY))) {
    const hint = 'Open the address that it printed at its last start.';
    throw new BoxwoodError('permission-denied', 'The server wants another token.', {}, { hint });
  }
  const hint =
    status === 200
      ? 'Behind a proxy, it must pass WebSockets on, and "boxwood serve" needs --public-url.'
      : 'Check that "boxwood serve" and the ssh tunnel are running.';
  throw new BoxwoodError('unavailable', 'The server cannot be reached.', {}, { hint });
}
