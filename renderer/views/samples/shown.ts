// How the parts of a sample are put into words and colours.
import { readableValue } from '../../../core/tools/browsing/readable-value.ts';
import type { Finding } from '../../../core/tools/browsing/sample-pages.ts';
import type { Problem } from '../../../core/tools/scanning/problems.ts';

const PROBLEM_TITLES: Record<string, string | undefined> = {
  unscanned: 'Not scanned yet',
  missing: 'Photo is missing',
  unreadable: 'File cannot be read',
  'empty-file': 'File is empty',
  'not-a-photo': 'File is not a photo',
  'too-large': 'Photo is too large',
  truncated: 'Photo is cut short',
  undecodable: 'Photo is damaged',
  'image-marks': 'Image marks and photos disagree',
  'empty-text': 'Text is blank or missing',
  'wrong-type': 'Wrong file ending',
} satisfies Record<Problem | 'unscanned', string>;

export function problemTitle(code: string): string {
  return PROBLEM_TITLES[code] ?? code;
}

export function findingText({ kind, value }: Finding): string {
  return kind === 'problem'
    ? `✕ ${problemTitle(value)}`
    : kind === 'leak'
      ? `✕ leak of ${value}`
      : `! copy of ${value}`;
}

export function valueText(value: unknown): string {
  if (value === null || value === undefined) return '–';
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  if (Array.isArray(value) && value.length > 0) {
    if (value.every((item) => typeof item !== 'object')) return value.map(valueText).join(', ');
    if (value.every((item) => typeof item?.answer === 'string')) return readableValue(value);
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}
