import type { Command } from '../state/commands.svelte.ts';

const IS_MAC = navigator.userAgent.includes('Macintosh');
const TEXT_FIELDS = 'textarea, select, input:not([type=checkbox], [type=radio], [type=range])';
/** A text field has its own use for these. */
const EDITING_KEYS = ['Mod+Z', 'Mod+Shift+Z', 'Mod+A'];

let held: Command | undefined;

export function runCommand(command: Command | undefined): void {
  if (command && !command.disabled) command.run();
}

export function pressKey(event: KeyboardEvent, commands: Command[]): void {
  const pressed = shortcutOf(event);
  const command = commands.find(({ shortcut }) => shortcut === pressed);
  if (!command || event.defaultPrevented) return;
  const target = event.target as Element;
  const isLocal = !/^(Mod|Alt)\+|F\d+$/.test(pressed) || EDITING_KEYS.includes(pressed);
  if (isLocal && (target.matches(TEXT_FIELDS) || target.closest('dialog'))) return;
  event.preventDefault();
  if (command.release && event.repeat) return;
  if (command.release) held = command;
  runCommand(command);
}

/** Also for when the window loses focus, since the key is then let go unseen. */
export function releaseKey(): void {
  held?.release?.();
  held = undefined;
}

/** A key press, spelled as a command's `shortcut` is. Shift is part of a sign such as `?`. */
function shortcutOf({ key, metaKey, ctrlKey, altKey, shiftKey }: KeyboardEvent): string {
  const isSign = /^[^a-z]$/i.test(key);
  const modifiers = [(IS_MAC ? metaKey : ctrlKey) && 'Mod', altKey && 'Alt', shiftKey && !isSign && 'Shift'];
  return [...modifiers.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join('+');
}

export function shortcutLabel(shortcut: string): string {
  return shortcut.replace('Mod+', IS_MAC ? '⌘' : 'Ctrl+');
}
