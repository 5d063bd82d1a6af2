// Which LMDB and nbb file an image DB argument stands for.
import { basename, dirname, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { contentsNote, isFile, isFolder, requireExisting, visibleEntries } from '../../base/files.ts';
import { isZip } from '../../formats/archives/zip.ts';
import { isLmdbFolder, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';
import type { VariantChoice } from '../variant-choice.ts';
import { KEYS_ENTRY } from './record.ts';
import { chosenRule, DEFAULT_RULE, describeRule, nbbFileName, parseVariantName, sameRule } from './variants.ts';
import type { BoxRule, Variant } from './variants.ts';

export interface StoredVariant extends Variant {
  name: string;
  folder: string;
}

export interface ImageDbLocation {
  /** The folder that holds the variants. */
  root: string;
  /** The LMDB that is read. It is `all` where the rule's own is not usable. */
  stored: StoredVariant;
  /** The rule that readers apply. */
  rule: BoxRule;
  /** Absent unless the rule is a threshold and its file exists. */
  nbbFile?: string;
}

/** Plain before compressed. */
export function listVariants(root: string): StoredVariant[] {
  return visibleEntries(root).flatMap((name) => {
    const variant = parseVariantName(name);
    const folder = join(root, name);
    return variant && isLmdbFolder(folder) ? [{ ...variant, name, folder }] : [];
  });
}

/** Whether `path` is one variant, or a folder of them. */
export function isImageDb(path: string): boolean {
  if (!isLmdbFolder(path)) return isFolder(path) && listVariants(path).length > 0;
  if (parseVariantName(basename(path))) return true;
  // tensorpack's LMDBs have the entry too, but pickled or in msgpack, which both start with a high byte.
  return withLmdb(path, (lmdb) => (lmdb.get(KEYS_ENTRY)?.at(0) ?? 0x80) < 0x80);
}

export function locateImageDb(path: string, choice: VariantChoice = {}): ImageDbLocation {
  requireExisting(path);
  if (!isImageDb(path)) {
    const reason = `not an image DB, or a folder of its variants (feat_…, all)${contentsNote(path)}`;
    throw new BoxwoodError('unknown-format', reason, { path });
  }
  const isOneVariant = isLmdbFolder(path);
  const root = isOneVariant ? dirname(path) : path;
  const variants = isOneVariant ? [storedVariantAt(path)] : listVariants(path);
  const rule = chosenRule(choice) ?? defaultRule(path, variants);
  const candidates = choice.compress ? variants.filter(({ compressed }) => compressed) : variants;
  const own = candidates.find((variant) => sameRule(variant.rule, rule));
  const all = candidates.find((variant) => variant.rule.mode === 'all');
  const nbbPath = rule.mode === 'threshold' ? join(root, nbbFileName(rule)) : undefined;
  const nbbFile = nbbPath && isFile(nbbPath) ? nbbPath : undefined;
  // Like UNITER's loader, turn to `all` when the nbb file is missing.
  const stored = nbbPath && !nbbFile ? (all ?? own) : (own ?? all);
  if (stored) return { root, stored, rule, nbbFile };
  const wanted = `${choice.compress ? 'compressed ' : ''}variant with ${describeRule(rule)}`;
  throw new BoxwoodError('not-found', `there is no ${wanted}; it has ${listWithFlags(variants)}`, { path });
}

/** A renamed variant is read as it is stored. */
function storedVariantAt(folder: string): StoredVariant {
  const name = basename(folder);
  return { name, folder, ...(parseVariantName(name) ?? { rule: { mode: 'all' }, compressed: isCompressed(folder) }) };
}

function isCompressed(folder: string): boolean {
  return withLmdb(folder, (lmdb) =>
    lmdb
      .entries()
      .take(2)
      .some((entry) => isZip(entry.value())),
  );
}

function defaultRule(path: string, variants: StoredVariant[]): BoxRule {
  if (variants.every(({ rule }) => sameRule(rule, variants[0].rule))) return variants[0].rule;
  if (variants.some(({ rule }) => rule.mode === 'all' || sameRule(rule, DEFAULT_RULE))) return DEFAULT_RULE;
  throw new BoxwoodError('ambiguous', `several variants fit; choose among ${listWithFlags(variants)}`, { path });
}

function listWithFlags(variants: StoredVariant[]): string {
  return variants.map((variant) => `${variant.name} (${flagsFor(variant)})`).join(', ');
}

function flagsFor({ rule, compressed }: Variant): string {
  const compress = compressed ? ' --compress' : '';
  if (rule.mode === 'all') return `--keep-all${compress}`;
  if (rule.mode === 'fixed') return `--num-bb ${rule.numBb}${compress}`;
  return `--conf-th ${rule.confTh} --min-bb ${rule.minBb} --max-bb ${rule.maxBb}${compress}`;
}
