// Whether a doubtful line is a row, told by the cells that identify rows: addresses, file names and numbers.

export const URL_START = /^https?:\/\//i;
const FILE_NAME = /\.(jpe?g|png|webp|gif|bmp|tiff?|avif|heic|np[yz]|mp4)(#\d+)?$/i;
/** From the most telling down. */
const KEYS = [URL_START, FILE_NAME, /^-?[\d.]+$/, /^\S*\d\S*$/];

function keyPatternOf(cell: string): RegExp | undefined {
  return KEYS.find((pattern) => pattern.test(cell.trim()));
}

/** Whether the cell could identify a row. */
export function isKey(cell: string): boolean {
  return keyPatternOf(cell) !== undefined;
}

/** No header has such a cell. */
export function namesFile(cell: string): boolean {
  return URL_START.test(cell.trim()) || FILE_NAME.test(cell.trim());
}

/** Whether the line has the model's cells, with keys where it has keys. Cells with line breaks say nothing. */
export function isRowLike(line: string, separator: string, model: string[]): boolean {
  const cells = line.split(separator, model.length + 1);
  if (cells.length !== model.length) return false;
  const pairs = model.map((known, column) => [known, cells[column]]).filter(([known]) => !known.includes('\n'));
  const keys = pairs.filter(([known]) => keyPatternOf(known));
  if (keys.length === 0) {
    // Prose is full of commas, with a space after each, but has no tabs.
    return separator === '\t' || pairs.some((pair) => pair.every((cell) => /^\S+$/.test(cell)));
  }
  const filled = keys.filter(([, cell]) => cell.trim() !== '');
  return filled.length > 0 && filled.every(([known, cell]) => keyPatternOf(known)?.test(cell.trim()));
}

/** Whether cells that do not fit the table still have one of the model's keys, as a title has not. */
export function isDamagedRow(cells: string[], model: string[]): boolean {
  const words = cells.join(' ').trim().split(/\s+/);
  return model.some((known, column) => {
    const candidates = namesFile(known) ? words : column === 0 ? [words[0]] : [];
    return candidates.some((word) => keyPatternOf(known)?.test(word));
  });
}
