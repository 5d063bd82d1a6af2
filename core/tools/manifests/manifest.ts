// manifest.json: what a package holds, with the size and SHA-256 of each file.
import { basename } from 'node:path';
import * as z from 'zod';
import { BoxwoodError } from '../../base/errors.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';

export const MANIFEST_FILE = 'manifest.json';
export const CARD_FILE = 'README.md';
/** For `sha256sum -c`. It also covers the manifest, which cannot cover itself. */
export const SUMS_FILE = 'SHA256SUMS';
export const MANIFEST_VERSION = 1;
export const MAX_MANIFEST_BYTES = 256 << 20;

const manifestSchema = z.object({
  formatVersion: z.number(),
  format: z.literal('boxwood-package'),
  createdBy: z.string(),
  title: z.string(),
  datasets: z.array(
    z.object({
      path: z.string(),
      kind: z.string(),
      count: z.number().optional(),
      dim: z.number().optional(),
      dtype: z.string().optional(),
    }),
  ),
  files: z.array(z.object({ path: z.string(), bytes: z.number(), sha256: z.string() })),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type FileSum = Manifest['files'][number];

/** Everything lies in one folder, so that unpacking overwrites nobody's README. */
export function topFolderOf(tar: string): string {
  return basename(tar).replace(/^\.+|\.tar$/g, '') || 'package';
}

export function parseManifest(bytes: Buffer): Manifest {
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = JSON.parse(bytes.toString()) as typeof stored;
  } catch (cause) {
    throw new BoxwoodError('corrupt', `its ${MANIFEST_FILE} is not valid JSON`, {}, { cause });
  }
  if (typeof stored?.formatVersion === 'number') requireKnownVersion(stored.formatVersion, MANIFEST_VERSION);
  const parsed = manifestSchema.safeParse(stored);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new BoxwoodError(
    'corrupt',
    `its ${MANIFEST_FILE} is not Boxwood's, or is damaged (${path.join('.')}: ${message})`,
  );
}

export function sumsText(files: Pick<FileSum, 'path' | 'sha256'>[]): string {
  const line = ({ path, sha256 }: Pick<FileSum, 'path' | 'sha256'>): string => {
    // sha256sum marks a line whose name needed escaping with a leading backslash.
    const escaped = path.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
    return `${escaped === path ? '' : '\\'}${sha256}  ${escaped}\n`;
  };
  return files.map(line).join('');
}
