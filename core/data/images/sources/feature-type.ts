// Base64, as in a TSV, does not state the type of its features. Read as the wrong type, they are tiny or huge.
import { basename } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { toFloat32 } from '../../../formats/arrays/array-values.ts';
import { isLoneGzip } from './archive-members.ts';
import { formatOf } from './formats.ts';
import { findImage } from './scan.ts';
import type { FloatType, SourceFile } from './source.ts';

/** Two float16s read as one float32 give about the eighth power of one of them; half a float64 gives anything. */
const TINY = 1e-7;
const HUGE = 1e5;
const ODD_SHARE = 0.04;

/** Without the zeros, which are the same in every type. */
async function firstUntypedFeatures(
  file: SourceFile,
  type: FloatType | undefined,
  context: Context,
): Promise<Float32Array | undefined> {
  for await (const { found } of findImage([file], context, ({ decode }) => decode(), type)) {
    const isUntyped = found && 'features' in found && (file.format !== 'lmdb' || found.isUntyped);
    return isUntyped ? toFloat32(found.features).filter((value) => value !== 0) : undefined;
  }
  return undefined;
}

/** Looks at the first image of the first TSV or LMDB. Returns a warning, if its values do not look like features. */
export async function checkFeatureType(
  files: SourceFile[],
  type: FloatType | undefined,
  context: Context,
): Promise<string | undefined> {
  if (type && !files.some((file) => formatOf(file).mayBeUntyped)) {
    throw new BoxwoodError(
      'usage',
      '--feature-type is only for TSVs and other features in base64; the other layouts state their types',
    );
  }
  const file = files.find(
    ({ format, path }) => format === 'tsv' || format === 'lmdb' || (format === 'archive' && isLoneGzip(path)),
  );
  if (!file) return undefined;
  // The build meets the same error, and reports it.
  const values = await firstUntypedFeatures(file, type, context).catch(() => undefined);
  const odd = values?.filter((value) => !(Math.abs(value) > TINY && Math.abs(value) < HUGE)).length ?? 0;
  if (!values || odd <= ODD_SHARE * values.length) return undefined;
  return `Read as ${type ?? 'float32'}, many features of ${basename(file.path)} are vanishingly small or huge. If they were saved as another type, say which with --feature-type`;
}
