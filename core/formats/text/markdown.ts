// Users' text in Markdown.

export function markdownRow(cells: string[]): string {
  return `| ${cells.map(markdownText).join(' | ')} |`;
}

/** Names and keys stay text, whatever Markdown or HTML they hold. An underscore inside a word is no markup. */
export function markdownText(text: string): string {
  return text
    .replace(/[\\`*[\]<>|&#~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/\s+/g, (space) => (/[\r\n]/.test(space) ? '; ' : space));
}
