// The explorer's one pass. It decodes whole images as a build does, so that both leave out the same ones.
import type { Context } from '../../base/context.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { toNumbers } from '../../formats/arrays/array-values.ts';
import { NO_CONFIDENCES, PRECISIONS, type ConfidenceTable, type SizeModel } from './confidence-table.ts';
import { cutRecord, UNCUT } from './cut-record.ts';
import { decodeImageRecord, encodeImageRecord, firstRows, noConfidences, type ImageRecord } from './record.ts';
import type { Naming } from './sources/naming.ts';
import { forEachImage, scanImages, type Scan } from './sources/scan.ts';

/** Compressing every image would take as long as the rest of the pass. */
const SIZED_EVERY = 16;

interface Settings {
  naming: Naming;
  /** Stops at the first image without confidences, and not after the whole source. */
  needsConfidences: boolean;
  /** Stops after so many images. */
  most?: number;
}

interface ImageFacts {
  /** Zeros where there are none. */
  confidences: Float64Array;
  precision: number;
  rowBytes: number;
  storedCount: number;
  /** The encoded size without rows and with all of them. */
  sizes?: Record<'plain' | 'compressed', [empty: number, full: number]>;
}

export const readImageFacts = defineTask(import.meta.url, 'readImageFacts', ({ naming, needsConfidences }: Settings) =>
  forEachImage(naming, (image, _place, position): ImageFacts => {
    const { bytes, arrayBytes, nbb: rows } = cutRecord(image.record, UNCUT, true);
    const sized = position % SIZED_EVERY === 0 ? decodeImageRecord(bytes) : undefined;
    const conf = image.record.get('conf');
    if (!conf && needsConfidences) throw noConfidences(rows);
    return {
      confidences: conf ? Float64Array.from(toNumbers(conf)).sort().reverse() : new Float64Array(rows),
      // NumPy compares integers with a float as float64.
      precision: conf ? PRECISIONS.findIndex((dtype) => dtype === conf.dtype || dtype === 'float64') : NO_CONFIDENCES,
      rowBytes: arrayBytes / rows,
      storedCount: image.nbb ?? -1,
      sizes: sized && { plain: sizesOf(sized, false), compressed: sizesOf(sized, true) },
    };
  }),
);

function sizesOf(record: ImageRecord, compressed: boolean): [number, number] {
  return [encodeImageRecord(firstRows(record, 0), compressed).length, encodeImageRecord(record, compressed).length];
}

export async function readConfidences(scan: Scan, settings: Settings, context: Context): Promise<ConfidenceTable> {
  let confidences: ConfidenceTable['confidences'] = new Float32Array(1 << 16);
  const ends: number[] = [];
  const precisions: number[] = [];
  const rowBytes: number[] = [];
  const storedCounts: number[] = [];
  const sized: { raw: number; sizes: NonNullable<ImageFacts['sizes']> }[] = [];
  let end = 0;
  let keyBytes = 0;
  for await (const { key, value } of scanImages(readImageFacts, settings, scan, context)) {
    const rows = value.confidences.length;
    const Floats: new (length: number) => ConfidenceTable['confidences'] =
      PRECISIONS[value.precision] === 'float64' || confidences instanceof Float64Array ? Float64Array : Float32Array;
    if (end + rows > confidences.length || confidences.constructor !== Floats) {
      const larger: ConfidenceTable['confidences'] = new Floats((end + rows) * 2);
      larger.set(confidences.subarray(0, end));
      confidences = larger;
    }
    confidences.set(value.confidences, end);
    ends.push((end += rows));
    precisions.push(value.precision);
    rowBytes.push(value.rowBytes);
    storedCounts.push(value.storedCount);
    keyBytes += Buffer.byteLength(key);
    if (value.sizes) sized.push({ raw: rows * value.rowBytes, sizes: value.sizes });
    if (ends.length === settings.most) break;
  }
  const sum = (pick: (sample: (typeof sized)[number]) => number): number =>
    sized.reduce((total, sample) => total + pick(sample), 0);
  const model = (encoding: 'plain' | 'compressed'): SizeModel => ({
    fixed: sum(({ sizes }) => sizes[encoding][0]) / sized.length || 0,
    perRowByte: sum(({ sizes }) => sizes[encoding][1] - sizes[encoding][0]) / sum(({ raw }) => raw) || 1,
  });
  return {
    confidences: confidences.slice(0, end),
    ends: Uint32Array.from(ends),
    precisions: Uint8Array.from(precisions),
    rowBytes: Uint32Array.from(rowBytes),
    storedCounts: Int32Array.from(storedCounts),
    plain: model('plain'),
    compressed: model('compressed'),
    meanKeyBytes: keyBytes / ends.length,
  };
}
