// The tag with which the window marks what an export should leave out. The window imports this.
import type { Context } from '../../base/context.ts';
import { counted } from '../../base/wording.ts';
import type { Dataset } from './dataset.ts';

export const LEFT_OUT_TAG = 'left out';
export const NOT_LEFT_OUT = `NOT has_tag('${LEFT_OUT_TAG}')`;

/** Only a filter leaves samples out, so an export that was not given one must say so. */
export function warnOfLeftOut(dataset: Dataset, rows: Uint32Array, { warn }: Pick<Context, 'warn'>): void {
  const marked = new Set(dataset.rows<[number]>('SELECT sample FROM tags WHERE tag = ?', LEFT_OUT_TAG).flat());
  const { length } = rows.filter((row) => marked.has(row));
  if (length === 0) return;
  warn(
    `The export holds ${counted(length, 'sample')} tagged "${LEFT_OUT_TAG}". --where "${NOT_LEFT_OUT}" leaves such samples out.`,
  );
}
