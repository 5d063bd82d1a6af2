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

/**
 * Users' ids and field names must arrive as they are. The codec would rename `__proto__`, call a field named like a
 * method, drop a leading byte order mark and replace half a surrogate pair. Such text travels as JSON, after this mark.
 */
const QUOTED = '\0';
const ALTERED = /^(\0|\ufeff|(__proto__|constructor|hasOwnProperty|toJSON)$)|\p{Surrogate}/u;

const quote = (text: string): string => (ALTERED.test(text) ? QUOTED + JSON.stringify(text) : text);
const unquote = (text: string): string => (text.startsWith(QUOTED) ? JSON.parse(text.slice(1)) : text);

export function encodeMessage(message: PageMessage | ServerMessage): Uint8Array<ArrayBuffer> {
  // A copy, since the codec's own buffer never shrinks while a part of it is held.
  return new Uint8Array(codec.pack(mapTexts(message, quote)));
}

export function decodeMessage(bytes: Uint8Array): unknown {
  return mapTexts(codec.unpack(bytes), unquote);
}

/** A copy in which every string and key has been changed. */
function mapTexts(root: unknown, change: (text: string) => string): unknown {
  const copy = (value: unknown): unknown => {
    if (typeof value === 'string') return change(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(copy);
    if (value instanceof Set) return new Set([...value].map(copy));
    if (value instanceof Map) return new Map([...value].map(([key, each]) => [copy(key), copy(each)]));
    if (Object.prototype.toString.call(value) !== '[object Object]') return value;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [change(key), copy(each)]));
  };
  return copy(root);
}
