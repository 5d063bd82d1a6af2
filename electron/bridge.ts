// The one narrow way between the page and the main process.
import type { z } from 'zod';
import type { CallReply } from '../core/workbench/calls.ts';
import type { CALLS } from './calls.ts';
import type { Events } from './channels.ts';

export type CallName = keyof typeof CALLS;
export type CallArgs<Name extends CallName> = z.input<(typeof CALLS)[Name]['schema']>;
export type CallResult<Name extends CallName> = Awaited<ReturnType<(typeof CALLS)[Name]['handle']>>;

export interface Bridge {
  call<Name extends CallName>(name: Name, args: CallArgs<Name>): Promise<CallReply<CallResult<Name>>>;
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void;
  /** The path of a dropped `File`. */
  pathOf(file: File): string;
}
