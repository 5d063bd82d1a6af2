// The text of a list of ids. The window imports this.

/** One id on each line. If a line would change one of the ids, the file is a JSON list. */
export function idListText(ids: readonly string[]): string {
  const fitLines = ids.every((id) => id !== '' && id === id.trim() && !/^["[{]|\p{Cc}/u.test(id));
  return fitLines ? ids.map((id) => `${id}\n`).join('') : JSON.stringify(ids);
}
