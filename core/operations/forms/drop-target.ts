// Which field of a form a dropped file belongs in.
import { basename } from 'node:path';
import type { Context } from '../../base/context.ts';
import { isFolder } from '../../base/files.ts';
import { detectKind } from '../../tools/inspection/kinds.ts';
import type { FieldSpec } from '../spec.ts';
import { checkInputPath } from './check-paths.ts';

/** Files that their names give away, and the fields that take them. */
const TELLING_NAMES: [RegExp, string[]][] = [
  [/vocab.*\.txt$|^tokenizer\.json$/i, ['tokenizer']],
  [/\.onnx$/i, ['model']],
  [/ans2label/i, ['answers']],
  [/\.(jpe?g|png|webp|gif|bmp)$/i, ['image']],
  [/\.txt$/i, ['ids', 'lists']],
];

/** Undefined if none fits. `filled` names the fields that have a value, which a mere guess never replaces. */
export async function dropTarget(
  { name: operation, fields }: { name: string; fields: FieldSpec[] },
  path: string,
  filled: string[],
  context: Context,
): Promise<string | undefined> {
  const inputs = fields
    .filter(({ role }) => role?.startsWith('input'))
    .toSorted((a, b) => Number(a.advanced) - Number(b.advanced));
  const told = TELLING_NAMES.find(([pattern]) => pattern.test(basename(path)))?.[1] ?? [];
  const named = inputs.find(({ name }) => told.includes(name));
  if (named) return named.name;

  const kind = (await detectKind(path, undefined, context).catch(() => undefined))?.kind;
  const isFree = ({ name }: FieldSpec): boolean => !filled.includes(name);
  const accepting = inputs.filter(({ accepts }) => kind && accepts?.includes(kind));
  const fitting = accepting.find((field) => isFree(field) && !field.advanced && field.required) ?? accepting.at(0);
  if (fitting) return fitting.name;
  const photos = inputs.find(({ label }) => label.startsWith('Photo'));
  if (photos && kind === 'samples' && isFolder(path)) return photos.name;

  for (const field of inputs.filter((each) => each.required && (isFree(each) || each.name === 'paths'))) {
    const fits = await checkInputPath(operation, field, path).then(
      () => true,
      () => false,
    );
    if (fits) return field.name;
  }
  return undefined;
}
