// What is typed in the picker: a folder up to the last slash, and after it the start of a name.

export function splitTyped(text: string): { place: string; filter: string } {
  if (text === '~') return { place: '~/', filter: '' };
  const cut = text.lastIndexOf('/') + 1;
  return { place: text.slice(0, cut) || './', filter: text.slice(cut) };
}

/** Typing `/` or `~/` where a name would start begins a new path. */
export function afterTyping(before: string, typed: string): string {
  const { place } = splitTyped(before);
  const rest = typed.slice(place.length);
  return typed.startsWith(place) && /^~?\//.test(rest) ? rest : typed;
}

/** A whole path as a terminal or a script gives it: in quotes, or with its line's end. */
export function pastedPath(pasted: string): string | undefined {
  const path = pasted.trim().replace(/^(['"])(.*)\1$/, '$2');
  return /^~?\/.*$/.test(path) ? path : undefined;
}

export function inside(folder: string, name: string): string {
  return `${folder.replace(/\/$/, '')}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1) || '/';
}

export function shortened(path: string, home: string): string {
  return home !== '/' && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/** Each folder from the root down to `folder`. */
export function trailTo(folder: string): string[] {
  return folder === '/' ? [folder] : [...trailTo(parentOf(folder)), folder];
}

export function commonStart(names: readonly string[]): string {
  const letters = [...(names.at(0) ?? '')];
  while (!names.every((name) => name.startsWith(letters.join('')))) letters.pop();
  return letters.join('');
}
