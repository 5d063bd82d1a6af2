// What the page and the main process both need to know before any call is made.
import type { LinkStatus } from '../core/remote/link.ts';
import type { WorkbenchEvents } from '../core/workbench/workbench.ts';

export const CALL_CHANNEL = 'boxwood:call';

export const EVENT_CHANNEL = 'boxwood:event';

/** Tells the preload script that its window shows another machine's data. */
export const SSH_ARGUMENT = '--boxwood-over-ssh';

export interface Events extends WorkbenchEvents {
  link: LinkStatus;
  /** A menu item was chosen. */
  command: string;
  /** A second `boxwood open` named these paths. */
  open: string[];
}
