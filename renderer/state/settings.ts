// What the window remembers between launches, as JSON in the catalog.
import { bridge } from './bridge.ts';

/** Scrolling and dragging change a setting many times a second. */
const SAVE_AFTER_MS = 300;

let known: Record<string, unknown> = {};
let unsaved: Record<string, unknown> = {};
let timer: number | undefined;

export function loadSettings(settings: Record<string, unknown>): void {
  known = settings;
  window.addEventListener('beforeunload', flush);
}

export function setting<Value>(name: string): Value | undefined {
  return known[name] as Value | undefined;
}

/** `value` must be plain JSON. */
export function saveSetting(name: string, value: unknown): void {
  known[name] = unsaved[name] = value;
  timer ??= window.setTimeout(flush, SAVE_AFTER_MS);
}

function flush(): void {
  if (timer === undefined) return;
  clearTimeout(timer);
  void bridge.call('settings.save', { settings: unsaved });
  [unsaved, timer] = [{}, undefined];
}
