// The page's end of the link to a workbench on another machine. It dials again when the link drops, and each call runs
// exactly once. The page imports this.
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { formatBytes } from '../base/wording.ts';
import type { CallReply } from '../workbench/calls.ts';
import { decodeMessage, encodeMessage, LARGEST_MESSAGE_BYTES, type ServerMessage } from './protocol.ts';

const [FIRST_PAUSE_MS, RECEIPT_MS] = [250, 1000];

/** Something that ssh asks, such as a password or whether a host key is right. */
export interface Question {
  text: string;
  isSecret: boolean;
}

export interface LinkStatus {
  /** A lost link is tried again. A failed one waits for `retry`. */
  state: 'connecting' | 'open' | 'lost' | 'failed';
  host?: string;
  message?: string;
  hint?: string;
  question?: Question;
}

/** As much of an open WebSocket as browsers and the `ws` package share. */
export interface OpenSocket {
  binaryType: string;
  send(bytes: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(name: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(name: 'close', listener: () => void): void;
}

export interface LinkOptions {
  host?: string;
  /** It throws `unavailable` where trying again may help. */
  dial(session: string): Promise<OpenSocket>;
  longestPauseMs: number;
  onEvent(name: string, payload: unknown): void;
  onStatus(status: LinkStatus): void;
}

interface PendingCall {
  name: string;
  args: unknown;
  isRepeat: boolean;
  settle(reply: CallReply<unknown>): void;
}

export class Link {
  status: LinkStatus;
  readonly #options: LinkOptions;
  /** Names this page to the server, which keeps its replies while the link is down. */
  readonly #session = crypto.randomUUID();
  readonly #pending = new Map<number, PendingCall>();
  readonly #received: number[] = [];
  #socket: OpenSocket | undefined;
  #lastId = 0;
  #isClosed = false;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.status = { state: 'connecting', host: options.host };
    void this.#connect();
  }

  call(name: string, args: unknown): Promise<CallReply<unknown>> {
    return new Promise((settle) => {
      const call = { name, args, isRepeat: false, settle };
      this.#pending.set(++this.#lastId, call);
      this.#send(this.#lastId, call);
    });
  }

  /** For what dialling has to say. */
  report(changes: Pick<LinkStatus, 'message' | 'question'>): void {
    this.#show({ ...this.status, ...changes });
  }

  retry(): void {
    if (this.status.state !== 'failed') return;
    this.#show({ state: 'connecting' });
    void this.#connect();
  }

  /** Calls that wait are ended, so that their callers can clean up. */
  close(): void {
    this.#isClosed = true;
    this.#socket?.close();
    for (const [id, call] of this.#pending) this.#send(id, call);
  }

  async #connect(): Promise<void> {
    for (let pause = FIRST_PAUSE_MS; !this.#isClosed; pause = Math.min(2 * pause, this.#options.longestPauseMs)) {
      try {
        return this.#adopt(await this.#options.dial(this.#session));
      } catch (thrown) {
        const { code, message, hint } = toBoxwoodError(thrown);
        if (code !== 'unavailable' || this.status.state !== 'lost')
          return this.#show({ state: 'failed', message, hint });
        this.#show({ state: 'lost', message });
      }
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  #adopt(socket: OpenSocket): void {
    if (this.#isClosed) return socket.close();
    this.#socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('message', ({ data }) =>
      this.#hear(decodeMessage(new Uint8Array(data as ArrayBuffer)) as ServerMessage),
    );
    socket.addEventListener('close', () => {
      this.#socket = undefined;
      this.#show({ state: 'lost' });
      setTimeout(() => void this.#connect(), FIRST_PAUSE_MS);
    });
    this.#sendReceipt();
    for (const [id, call] of this.#pending) this.#send(id, call);
    this.#show({ state: 'open' });
  }

  #send(id: number, call: PendingCall): void {
    if (this.#isClosed)
      return this.#settle(id, { error: new BoxwoodError('cancelled', 'The link was closed').toData() });
    if (!this.#socket) return;
    const { name, args, isRepeat } = call;
    const bytes = encodeMessage({ type: 'call', id, name, args, isRepeat });
    call.isRepeat = true;
    if (bytes.length <= LARGEST_MESSAGE_BYTES) return this.#socket.send(bytes);
    // The server would end the link, and the call would be sent again for ever.
    const reason = `This is ${formatBytes(bytes.length)}, and at most ${formatBytes(LARGEST_MESSAGE_BYTES)} can be sent at once`;
    this.#settle(id, { error: new BoxwoodError('limit-exceeded', reason).toData() });
  }

  #hear(message: ServerMessage): void {
    if (message.type === 'event') return this.#options.onEvent(message.name, message.payload);
    this.#settle(message.id, message.reply);
    if (this.#received.push(message.id) === 1) setTimeout(() => this.#sendReceipt(), RECEIPT_MS);
  }

  /** While the link is down it waits, or the server would keep those replies for as long as the page is open. */
  #sendReceipt(): void {
    if (this.#received.length > 0)
      this.#socket?.send(encodeMessage({ type: 'received', ids: this.#received.splice(0) }));
  }

  #settle(id: number, reply: CallReply<unknown>): void {
    this.#pending.get(id)?.settle(reply);
    this.#pending.delete(id);
  }

  #show(status: LinkStatus): void {
    this.status = { ...status, host: this.#options.host };
    if (!this.#isClosed) this.#options.onStatus(this.status);
  }
}
