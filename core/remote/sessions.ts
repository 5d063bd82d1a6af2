// The server's end of each page's link. A reply is kept until the page has it, so a call that is sent again after a lost
// link does not run twice.
import type { WebSocket } from 'ws';
import * as z from 'zod';
import { BoxwoodError } from '../base/errors.ts';
import type { CallReply } from '../workbench/calls.ts';
import { decodeMessage, encodeMessage, type PageMessage, type ServerMessage } from './protocol.ts';

/** Without a link. */
const KEPT_MS = 3600_000;
/** Proxies close a connection that is silent for a minute. */
const PING_MS = 25_000;
const POLICY_VIOLATION = 1008;
/** These change nothing, so a new server answers them too, as when a laptop wakes after the old one has gone idle. */
const REPEATABLE = new Set([
  ...['start', 'query.cancel', 'photo.sample', 'photo.file', 'catalog.missing', 'settings.list', 'tags.list'],
  ...['files.places', 'files.list', 'files.kinds', 'files.read', 'files.download'],
]);

const pageMessage: z.ZodType<PageMessage> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('call'), id: z.int(), name: z.string(), args: z.unknown(), isRepeat: z.boolean() }),
  z.object({ type: z.literal('received'), ids: z.array(z.int()) }),
]);

type Answer = (name: string, args: unknown) => Promise<CallReply<unknown>>;

interface Session {
  socket?: WebSocket;
  expiry?: NodeJS.Timeout;
  replies: Map<number, Promise<CallReply<unknown>>>;
  /** Earlier calls went to a session that has been forgotten, or to a server that has stopped. */
  firstId: number;
}

export class Sessions {
  readonly #answer: Answer;
  readonly #sessions = new Map<string, Session>();

  constructor(answer: Answer) {
    this.#answer = answer;
  }

  get hasPages(): boolean {
    return this.#sessions.values().some(({ socket }) => socket);
  }

  join(name: string, socket: WebSocket): void {
    const session: Session = this.#sessions.get(name) ?? { replies: new Map(), firstId: Infinity };
    this.#sessions.set(name, session);
    clearTimeout(session.expiry);
    session.socket?.terminate();
    session.socket = socket;
    const pings = setInterval(() => socket.ping(), PING_MS);
    // Such as a message that is too large. The socket closes by itself.
    socket.on('error', () => {});
    socket.on('close', () => {
      clearInterval(pings);
      if (session.socket !== socket) return;
      session.socket = undefined;
      session.expiry = setTimeout(() => this.#sessions.delete(name), KEPT_MS).unref();
    });
    socket.on('message', (bytes: Buffer) => {
      this.#hear(session, socket, bytes).catch(() => socket.close(POLICY_VIOLATION));
    });
  }

  announce(name: string, payload: unknown): void {
    for (const { socket } of this.#sessions.values()) if (socket) send(socket, { type: 'event', name, payload }, true);
  }

  close(): void {
    for (const { socket } of this.#sessions.values()) socket?.terminate();
  }

  async #hear(session: Session, socket: WebSocket, bytes: Buffer): Promise<void> {
    const message = pageMessage.parse(decodeMessage(bytes));
    if (message.type === 'received') return message.ids.forEach((id) => session.replies.delete(id));
    const { id, name, args, isRepeat } = message;
    if (!isRepeat) session.firstId = Math.min(session.firstId, id);
    const isDoubtful = id < session.firstId && !REPEATABLE.has(name);
    const reply = session.replies.get(id) ?? (isDoubtful ? unknownOutcome() : this.#answer(name, args));
    session.replies.set(id, reply);
    // Photos are compressed already.
    send(socket, { type: 'reply', id, reply: await reply }, !name.startsWith('photo.'));
  }
}

function send(socket: WebSocket, message: ServerMessage, compress: boolean): void {
  if (socket.readyState === socket.OPEN) socket.send(encodeMessage(message), { compress });
}

async function unknownOutcome(): Promise<CallReply<never>> {
  const reason = 'The link was lost before the server answered, so this may or may not have been done';
  return { error: new BoxwoodError('io-error', reason).toData() };
}
