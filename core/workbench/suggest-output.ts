import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { OperationSpec } from '../operations/spec.ts';
import { displayName } from '../tools/browsing/display-name.ts';
import type { Kind } from '../tools/inspection/kinds.ts';

/** A free path in `folder` for each field that has a `suggest`. */
export function suggestOutputs(
  { fields }: OperationSpec,
  input: Record<string, unknown>,
  folder: string,
  kindOf?: (path: string) => Kind | undefined,
): Record<string, string> {
  const source = fields.flatMap(({ name, role }) => (role === 'input' ? [input[name] ?? []].flat() : [])).at(0);
  const inputName = (source ? displayName(String(source)).split('.')[0] : '') || 'untitled';
  const freePath = (suggest: string): string => {
    const extension = extname(suggest);
    const stem = suggest.slice(0, suggest.length - extension.length).replace('{input}', () => inputName);
    for (let copy = 1; ; copy++) {
      const path = join(folder, `${stem}${copy > 1 ? `-${copy}` : ''}${extension}`);
      if (!existsSync(path)) return path;
    }
  };
  const kind = source ? kindOf?.(String(source)) : undefined;
  return Object.fromEntries(
    fields.flatMap(({ name, suggest, suggestByKind }) =>
      suggest ? [[name, freePath((kind && suggestByKind?.[kind]) ?? suggest)]] : [],
    ),
  );
}
