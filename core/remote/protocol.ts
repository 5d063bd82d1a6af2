// What a page and a workbench on another machine say to each other over a WebSocket. The page imports this.
import { Packr } from 'msgpackr/pack';
import type { CallReply } from '../workbench/calls.ts';

export const SOCKET_ROUTE = 'socket';
export const SUBPROTOCOL = 'boxwood';
/** A browser can add no header to a WebSocket, but may offer a second subprotocol. Unlike an address, no proxy logs it. */
export const TOKEN_PROTOCOL = 'token.';
/** Of what a page sends. */
export const LARGEST_MESSAGE_BYTES = 64 << 20;

export type PageMessage =
  /** `isRepeat` if it was sent before the link was last lost. */
  | { type: 'call'; id: number; name: string; args: unknown; isRepeat: boolean }
  /** These replies have arrived, and need no longer be kept. */
  | { type: 'received'; ids: number[] };

export type ServerMessage =
  { type: 'reply'; id: number; reply: CallReply<unknown> } | { type: 'event'; name: string; payload: unknown };

/** Like the structured clone between local processes, it keeps typed arrays, maps, sets, NaN and undefined. */
const codec = new Packr({ moreTypes: true, copyBuffers: true });

export function encodeMessage(message: PageMessage | ServerMessage): Uint8Array<ArrayBuffer> {
  // A copy, since the codec's own buffer never shrinks while a part of it is held.
  return new Uint8Array(codec.pack(message));
}

export function decodeMessage(bytes: Uint8Array): unknown {
  return codec.unpack(bytes);
}
