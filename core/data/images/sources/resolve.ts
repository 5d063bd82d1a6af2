import { resolveProvenance } from '../../../storage/provenance.ts';
import type { StoredVariant } from '../locate.ts';
import type { BoxRule } from '../variants.ts';
import { sourceVariant } from './choose-variant.ts';
import { requireSources } from './discover.ts';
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
  const found = paths.map(requireSources);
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
