// Whether a form's inputs are there and of a fitting kind, and whether its output can be written.
import { accessSync, constants, existsSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFolder, requireExisting } from '../../base/files.ts';
import { isImageDb, locateImageDb } from '../../data/images/locate.ts';
import { ruleOf, type Variant } from '../../data/images/variants.ts';
import { variantOutput } from '../../data/images/write-variant.ts';
import type { VariantChoice } from '../../data/variant-choice.ts';
import { LAYOUTS, type FolderLayout } from '../../storage/layouts.ts';
import { layoutOf } from '../../storage/ownership.ts';
import { checkReplaceable, outputConflict } from '../../storage/replaceable.ts';
import { detectKind, type Kind } from '../../tools/inspection/kinds.ts';
import type { FieldSpec } from '../spec.ts';

/** What Boxwood can tell for certain. Other sources come in too many layouts to refuse one before it is read. */
const CERTAIN: Partial<Record<Kind, string>> = {
  dataset: 'a dataset',
  'image-db': 'an image DB',
  'text-db': 'a text DB',
  plan: 'a batch plan',
  index: 'an index',
  package: 'a package',
  map: 'a map',
  partitions: 'a set of partitions',
};
/** These take more than the kinds that they offer. */
const TAKE_ANYTHING = ['check', 'export'];

export async function checkInputPath(operation: string, field: FieldSpec, path: string): Promise<void> {
  const { name, role, pick, accepts = [] } = field;
  const mayBeGone = operation === 'dataset detach' ? name === 'paths' : name === 'from';
  const isPattern = accepts.includes('records') && /[*?[]/.test(path);
  if (mayBeGone || isPattern || (role === 'input-or-name' && !isAbsolute(path))) return;
  requireExisting(path);
  if (role === 'input' && pick === 'file' && accepts.length === 0 && isFolder(path)) {
    throw new BoxwoodError('unknown-format', 'this is a folder, and a file is needed', { path });
  }
  if (accepts.length === 0 || TAKE_ANYTHING.includes(operation)) return;
  if (
    await detectKind(
      path,
      accepts.filter((kind) => CERTAIN[kind]),
    )
  )
    return;
  // An image DB serves wherever vectors do.
  const others = (Object.keys(CERTAIN) as Kind[]).filter((kind) => kind !== 'image-db' || !accepts.includes('vectors'));
  const found = await detectKind(path, others);
  const isStrict = operation !== 'images extract' && accepts.every((kind) => CERTAIN[kind]);
  const wanted = accepts.map((kind) => CERTAIN[kind]).join(' or ');
  if (found) {
    const reason = `this is ${CERTAIN[found.kind]}, ${isStrict ? `not ${wanted}` : 'which cannot be used here'}`;
    throw new BoxwoodError('unknown-format', reason, { path });
  }
  if (isStrict) throw new BoxwoodError('unknown-format', `this is not ${wanted}`, { path });
}

const LAYOUT_OF: Record<string, FolderLayout | undefined> = {
  'dataset create': LAYOUTS.dataset,
  'text build': LAYOUTS.textDb,
  'index build': LAYOUTS.index,
  map: LAYOUTS.map,
};

/** These go on with an output that exists, if it is their own. */
function continues(operation: string, input: Record<string, unknown>): boolean {
  const isBlockWise = ['rank', 'world', 'slurm', 'phase', 'blockSize'].some((name) => input[name]);
  return Boolean(input.append) || isBlockWise || ['images extract', 'vectors embed'].includes(operation);
}

/** `isSettled` says that the other fields are sound. Which variant of an image DB is written depends on them. */
export function checkOutput(
  operation: string,
  { name, pick }: FieldSpec,
  input: Record<string, unknown> & { typed: string },
  isSettled: boolean,
): void {
  const path = input[name] as string;
  if (input.typed.startsWith('~')) throw new BoxwoodError('usage', 'give the full path; ~ is not understood here');
  let above = dirname(path);
  while (!existsSync(above)) above = dirname(above);
  if (!isFolder(above)) throw outputConflict(`${basename(above)} is a file, so nothing can be put in it`, above);
  if (!existsSync(path)) return at({ path: above }, () => accessSync(above, constants.W_OK));
  if (pick === 'folder' && !isFolder(path)) throw outputConflict('this is a file, and the output is a folder', path);
  if (pick === 'file' || !isFolder(path)) return checkReplaceable({ path, force: false });
  if (!isSettled || continues(operation, input)) return;

  const sources = [input.source ?? input.sources ?? input.files ?? []].flat() as string[];
  const variant = variantWritten(operation, input as VariantChoice, sources);
  if (variant) return checkReplaceable(variantOutput({ out: path, variant, force: false, sources }));
  const folder = LAYOUT_OF[operation] ?? layoutOf(path);
  if (folder && folder !== LAYOUTS.imageFolder) checkReplaceable({ path, force: false, sources, folder });
}

function variantWritten(operation: string, choice: VariantChoice, [source]: string[]): Variant | undefined {
  if (operation === 'images build') return { rule: ruleOf(choice), compressed: choice.compress ?? false };
  const copies = ['subset', 'merge'].includes(operation) && isImageDb(source);
  return copies ? locateImageDb(source, choice).stored : undefined;
}
