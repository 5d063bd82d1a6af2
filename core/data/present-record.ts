import { formatArrayType, formatFacts } from '../base/wording.ts';
import type { ArrayJson } from '../formats/arrays/array-values.ts';

const VALUES_SHOWN = 6;

/** A record for people: a line for each field, with arrays summarised. */
export function presentRecord(record: unknown): string {
  if (isArrayJson(record) || typeof record !== 'object' || record === null) return presentValue(record);
  return formatFacts(Object.entries(record).map(([name, value]) => [`  ${name}`, presentValue(value)]));
}

function presentValue(value: unknown): string {
  if (!isArrayJson(value)) return JSON.stringify(value);
  const short = (item: number | string): string =>
    String(typeof item === 'string' || Number.isInteger(item) ? item : Number(item.toPrecision(4)));
  const more = value.data.length > VALUES_SHOWN ? ' …' : '';
  return `${formatArrayType(value)}  ${value.data.slice(0, VALUES_SHOWN).map(short).join(' ')}${more}`;
}

function isArrayJson(value: unknown): value is ArrayJson {
  return typeof value === 'object' && value !== null && 'dtype' in value && 'shape' in value && 'data' in value;
}
