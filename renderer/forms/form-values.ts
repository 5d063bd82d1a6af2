// Between what a form's controls hold and what an operation takes.
import type { FieldSpec, OperationSpec } from '../../core/operations/spec.ts';

/** A checkbox's state, or the text of each of a field's controls: one, unless the field is a list. */
export type FormValue = boolean | string[];

export function toFormValues(spec: OperationSpec, input: Record<string, unknown>): Record<string, FormValue> {
  const valueOf = ({ name, type, default: fallback }: FieldSpec): FormValue => {
    // Replacing is confirmed each time, never inherited from an earlier run.
    if (type === 'boolean') return name !== 'force' && Boolean(input[name] ?? fallback);
    const texts = [input[name] ?? fallback ?? []].flat().map(String);
    return texts.length > 0 ? texts : [''];
  };
  return Object.fromEntries(spec.fields.map((field) => [field.name, valueOf(field)]));
}

/** Empty controls are left out. Text that is no number is passed on, for the operation to refuse by name. */
export function toInput(spec: OperationSpec, values: Record<string, FormValue>): Record<string, unknown> {
  const input: Record<string, unknown> = {};
  for (const { name, type, list } of spec.fields) {
    const value = values[name];
    if (typeof value === 'boolean') {
      input[name] = value;
      continue;
    }
    const isNumeric = type === 'number' || type === 'integer';
    // A list of numbers may be typed into one control, as on the command line.
    const given = value
      .flatMap((text) => (list && isNumeric ? text.split(/,?\s+/) : text))
      .filter((text) => text.trim())
      .map((text) => (isNumeric && !Number.isNaN(Number(text)) ? Number(text) : text));
    if (given.length > 0) input[name] = list ? given : given[0];
  }
  return input;
}
