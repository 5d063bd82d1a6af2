import { existsSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { flagOf, type FieldSpec, type OperationSpec } from '../operations/spec.ts';
import { displayName } from '../tools/browsing/display-name.ts';

/**
 * A free path in `folder` for an output. Its name follows the operation's own example: `--out img_db/coco` puts the
 * first input's name under `img_db`, and `--out plan.json` gives `plan.json`. A package is named after its first input.
 */
export function suggestOutput(
  spec: OperationSpec,
  field: FieldSpec,
  input: Record<string, unknown>,
  folder: string,
): string {
  const example = new RegExp(` ${flagOf(field.name)} (\\S+)`).exec(spec.examples.join(' '))?.[1] ?? 'output';
  const extension = field.pick === 'file' ? extname(example) : '';
  const source = spec.fields.flatMap(({ name, role }) => (role === 'input' ? [input[name] ?? []].flat() : [])).at(0);
  const [group, member] = example.split('/');
  const own = source ? displayName(String(source)).split('.')[0] : '';
  const stem =
    own && member ? join(group, own) : extension === '.tar' ? own || 'package' : basename(example, extension);
  for (let copy = 1; ; copy++) {
    const path = join(folder, `${stem}${copy > 1 ? `-${copy}` : ''}${extension}`);
    if (!existsSync(path)) return path;
  }
}
