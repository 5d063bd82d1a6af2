// What the window remembers between launches, as JSON in the catalog.
import { bridge } from './bridge.ts';

/** Scrolling and dragging change a setting many times a second. */
const SAVE_AFTER_MS = 300;

let known: Record<string, unknown> = {};
let unsaved: Record<string, unknown> = {};
let timer: number | undefined;

export function loadSettings(settings: Record<string, unknown>): void {
  known = settings;
  window.addEventListener('beforeunload', flushSettings);
}

export function setting<Value>(name: string): Value | undefined {
  return known[name] as Value | undefined;
}

/** Those whose names start with `prefix`, by the rest of their names. */
export function settingsUnder<Value>(prefix: string): Record<string, Value> {
  const own = Object.entries(known).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(own.map(([name, value]) => [name.slice(prefix.length), value as Value]));
}

/** `value` must be plain JSON. */
export function saveSetting(name: string, value: unknown): void {
  known[name] = unsaved[name] = value;
  timer ??= window.setTimeout(flushSettings, SAVE_AFTER_MS);
}

export function flushSettings(): void {
  if (timer === undefined) return;
  clearTimeout(timer);
  void bridge.call('settings.save', { settings: unsaved });
  [unsaved, timer] = [{}, undefined];
}
