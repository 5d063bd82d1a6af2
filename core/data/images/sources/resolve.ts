// From SOURCE arguments to files, with one variant for each image DB among them.
import { isLmdbFolder } from '../../../storage/lmdb/lmdb-reader.ts';
import { resolveProvenance } from '../../../storage/provenance.ts';
import { listVariants, locateImageDb, type StoredVariant } from '../locate.ts';
import { describeRule, sameRule, type BoxRule } from '../variants.ts';
import { requireSources, type Discovery } from './discover.ts';
import type { SourceFile } from './source.ts';

export interface ResolvedSources {
  files: SourceFile[];
  /** Those of `files` that are image DBs. */
  variants: StoredVariant[];
  /** The folder of photos, where the sources point to exactly one. */
  photos?: string;
  /** Links to nothing in the sources' folders. */
  dangling: string[];
}

/** `rule` and `output` choose among the variants of an image DB. */
export function resolveSources(paths: string[], rule: BoxRule, output?: string): ResolvedSources {
  return withVariants(paths.map(requireSources), rule, output);
}

export function withVariants(found: Discovery[], rule: BoxRule, output?: string): ResolvedSources {
  const photos = new Set(found.flatMap((discovery) => [...discovery.photos]));
  const variants: StoredVariant[] = [];
  const files = found
    .flatMap((discovery) => discovery.files)
    .map((file) => {
      if (file.format !== 'image-db') return file;
      const variant = sourceVariant(file.path, rule, output);
      variants.push(variant);
      const recorded = resolveProvenance<{ photos: string }>(variant.folder)?.options.photos;
      if (recorded) photos.add(recorded);
      return { ...file, path: variant.folder };
    });
  const dangling = found.flatMap((discovery) => discovery.dangling);
  return { files, variants, dangling, photos: photos.size === 1 ? [...photos][0] : undefined };
}

/**
 * The variant with the same rule comes first, since its counts were made before narrowing to float16, and then the one
 * that holds the most. `output` is read only if there is no other.
 */
function sourceVariant(path: string, rule: BoxRule, output?: string): StoredVariant {
  if (isLmdbFolder(path)) return locateImageDb(path).stored;
  const rank = ({ folder, rule: stored }: StoredVariant): number[] => [
    Number(folder === output),
    Number(!sameRule(stored, rule)),
    Number(!covers(stored, rule)),
    stored.mode === 'threshold' ? stored.confTh : -1,
    -mostBoxes(stored),
  ];
  const compare = (a: number[], b: number[]): number => a.map((value, index) => value - b[index]).find(Boolean) ?? 0;
  return listVariants(path).sort((a, b) => compare(rank(a), rank(b)))[0];
}

function mostBoxes(rule: BoxRule): number {
  return rule.mode === 'all' ? Number.MAX_SAFE_INTEGER : rule.mode === 'fixed' ? rule.numBb : rule.maxBb;
}

/** Whether every box that `wanted` keeps is certain to be stored. */
function covers(stored: BoxRule, wanted: BoxRule): boolean {
  if (mostBoxes(wanted) > mostBoxes(stored)) return false;
  if (stored.mode !== 'threshold' || mostBoxes(wanted) <= stored.minBb) return true;
  return wanted.mode === 'threshold' && wanted.confTh >= stored.confTh && wanted.minBb <= stored.minBb;
}

export function cutNotice({ folder, rule: stored }: StoredVariant, wanted: BoxRule): string | undefined {
  if (covers(stored, wanted)) return undefined;
  return `${folder} was cut (${describeRule(stored)}), so the original features may give more boxes than it does`;
}
