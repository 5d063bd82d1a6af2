// Tells the TSV layouts apart by their first lines.
import { readHead } from '../../../formats/bytes/file-source.ts';

export const TSV_TITLES = {
  butd: '6-column TSV (bottom-up-attention)',
  lxmert: '10-column TSV (LXMERT)',
  oscar: 'Oscar/VinVL feature TSV',
  objects: 'TSV of detections (scene_graph_benchmark, VinVL)',
};

export interface TsvDialect {
  /** `labels` and `sizes` are side files, which hold no features. */
  layout: keyof typeof TSV_TITLES | 'labels' | 'sizes';
  separator: string;
  /** In UTF-16 or UTF-32, so its lines cannot be found as bytes. */
  isWide: boolean;
}

/** Enough to reach the second line, where the first is damaged. */
export const TSV_HEAD_BYTES = 2 << 20;
const LINE_HEAD_CHARACTERS = 64 << 10;
const LINES_TRIED = 8;

/** Near the start, ASCII with zeros between its characters. */
const WIDE = /^.{0,1024}?([\t -~]\0{1,3}){16}/s;
const NUMBER = /^\d+(\.0*)?$/;
const BASE64 = /^(b')?(?=\d*[A-Za-z])[\w+/=]{12}/;

export function dialectOfFile(path: string): TsvDialect | undefined {
  const start = readHead(path, 4096).toString('latin1');
  const isText = !start.includes('\0') || WIDE.test(start);
  return isText && /[\t,;]/.test(start) ? dialectOf(readHead(path, TSV_HEAD_BYTES)) : undefined;
}

export function dialectOf(head: Buffer): TsvDialect | undefined {
  const text = head.toString('latin1');
  const isWide = WIDE.test(text);
  for (const line of (isWide ? text.replaceAll('\0', '') : text).split(/[\r\n]+/, LINES_TRIED)) {
    for (const separator of '\t,;') {
      const fields = line.slice(0, LINE_HEAD_CHARACTERS).split(separator, 5);
      const layout = layoutOf(
        fields.map((field) => field.replace(/^[ "]+|[ "]$/g, '')),
        line,
      );
      const fits = separator === '\t' || layout === 'butd' || layout === 'lxmert';
      if (layout && fits) return { layout, separator, isWide };
    }
  }
  return undefined;
}

function layoutOf(
  [, second = '', third = '', fourth = '', fifth = '']: string[],
  line: string,
): TsvDialect['layout'] | undefined {
  if (/^[[{]/.test(second)) {
    if (line.includes('"rect"')) return line.includes('"feature"') ? 'objects' : 'labels';
    if (/"features"+\s*:\s*"/.test(second)) return 'oscar';
    return second.includes('"height"') && second.includes('"width"') ? 'sizes' : undefined;
  }
  if (!NUMBER.test(second)) return undefined;
  // A long word is base64 too, but no word is this long.
  if (!NUMBER.test(third)) return /^(b')?[A-Za-z\d+/]{36}/.test(third) ? 'oscar' : undefined;
  if (NUMBER.test(fourth)) return BASE64.test(fifth) ? 'butd' : undefined;
  return BASE64.test(fourth) && /^(b')?[A-Za-z\d+/=]{8}/.test(fifth) ? 'lxmert' : undefined;
}
