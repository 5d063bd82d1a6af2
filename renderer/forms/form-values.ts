// Between what a form's controls hold and what an operation takes.
import type { FieldSpec, OperationSpec } from '../../core/operations/spec.ts';

export type Input = Record<string, unknown>;

/** A checkbox's state, or the text of each of a field's controls: one, unless the field is a list. */
export type FormValue = boolean | string[];

export function toFormValues(spec: OperationSpec, input: Input): Record<string, FormValue> {
  const valueOf = ({ name, type, default: fallback }: FieldSpec): FormValue => {
    // Replacing is confirmed each time, never inherited from an earlier run.
    if (type === 'boolean') return name !== 'force' && Boolean(input[name] ?? fallback);
    const texts = [input[name] ?? fallback ?? []].flat().map(String);
    return texts.length > 0 ? texts : [''];
  };
  return Object.fromEntries(spec.fields.map((field) => [field.name, valueOf(field)]));
}

/** `0,5` is a half and `10,240` a whole number. `1,500` may be either, so it counts only where no fraction can be meant. */
function toNumber(typed: string, { type, list }: FieldSpec): number | string {
  const text = typed.trim();
  const isGrouped = /^[1-9]\d{0,2}(,\d{3})+$/.test(text);
  const hasDecimalComma = !isGrouped && (list ? /^0,\d+$/ : /^-?\d+,\d+$/).test(text);
  const isWhole = isGrouped && type === 'integer' && !list;
  const number = Number(isWhole ? text.replaceAll(',', '') : hasDecimalComma ? text.replace(',', '.') : text);
  return Number.isFinite(number) ? number : typed;
}

/** Empty controls are left out. Text that is no number is passed on, for the operation to refuse by name. */
export function toInput(spec: OperationSpec, values: Record<string, FormValue>): Input {
  const input: Input = {};
  for (const field of spec.fields) {
    const { name, type, list } = field;
    const value = values[name];
    if (typeof value === 'boolean') {
      input[name] = value;
      continue;
    }
    const isNumeric = type === 'number' || type === 'integer';
    // A list of numbers may be typed into one control.
    const given = value
      .flatMap((text) => (list && isNumeric ? text.split(/,?\s+/) : text))
      .filter((text) => text.trim())
      .map((text) => (isNumeric ? toNumber(text, field) : text));
    if (given.length > 0) input[name] = list ? given : given[0];
  }
  return input;
}

export function isGiven(value: unknown): boolean {
  return value !== undefined && value !== false;
}
