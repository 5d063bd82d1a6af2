// The one narrow way between the page and whatever shows it.
import type { z } from 'zod';
import type { SERVER_CALLS } from '../core/remote/server.ts';
import type { CallReply } from '../core/workbench/calls.ts';
import type { DESKTOP_CALLS } from './calls.ts';
import type { Events } from './channels.ts';
import type { SSH_CALLS } from './ssh-calls.ts';

/** Each shell has only some of these. */
type Calls = typeof SERVER_CALLS & typeof DESKTOP_CALLS & typeof SSH_CALLS;

export type CallName = keyof Calls;
export type CallArgs<Name extends CallName> = z.input<Calls[Name]['schema']>;
export type CallResult<Name extends CallName> = Awaited<ReturnType<Calls[Name]['handle']>>;

export interface Bridge {
  /** The desktop window on this machine's data or on a server's, or a browser. */
  shell: 'desktop' | 'ssh' | 'browser';
  call<Name extends CallName>(name: Name, args: CallArgs<Name>): Promise<CallReply<CallResult<Name>>>;
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void;
  /** The path of a dropped `File`. */
  pathOf(file: File): string;
}
