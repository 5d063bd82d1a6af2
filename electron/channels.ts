// What the page and the main process both need to know before any call is made.
import type { WorkbenchEvents } from '../core/workbench/workbench.ts';

export const CALL_CHANNEL = 'boxwood:call';

export const EVENT_CHANNEL = 'boxwood:event';

export interface Events extends WorkbenchEvents {
  /** A menu item was chosen. */
  command: string;
  /** A second `boxwood open` named these paths. */
  open: string[];
}
