// A dataset's samples, a page at a time, each with a small copy of its first photo.
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import { plainSample, type PlainSample } from '../../data/datasets/plain-sample.ts';
import type { Member } from '../../data/datasets/sample.ts';
import { chosenRows, withSelection } from '../../data/datasets/selection.ts';
import { sharp } from '../../formats/photos/sharp.ts';
import type { Page, PageRange } from './page.ts';

const THUMBNAIL_SIDE = 384;
/** Lower than a scan's limit, since several are decoded at once, in the engine that answers the window. */
const MOST_PIXELS = 64_000_000;
const DECODED_AT_ONCE = 4;

export interface SampleFilter {
  where?: string;
  ids?: string[];
}

export interface SampleCard extends PlainSample {
  /** A JPEG file. */
  thumbnail?: Uint8Array;
  /** Why a sample with a photo has no thumbnail. */
  photoError?: string;
}

type Preview = Pick<SampleCard, 'thumbnail' | 'photoError'>;

export function samplePage(
  path: string,
  filter: SampleFilter,
  range: PageRange,
  context: Context,
): Promise<Page<SampleCard>> {
  return withDataset(path, 'read', async (dataset) => {
    const { total, items: rows } = rowPage(dataset, filter, range);
    const samples = dataset.samples(rows);
    const reader = dataset.memberReader();
    const previews: (Preview | Promise<Preview>)[] = [];
    try {
      for (const [place, { photos }] of samples.entries()) {
        await previews[place - DECODED_AT_ONCE];
        context.signal.throwIfAborted();
        const bytes = await readOrExplain(reader, photos[0]);
        previews.push(Buffer.isBuffer(bytes) ? shrink(bytes) : bytes);
      }
    } finally {
      reader.close();
    }
    const items = await Array.fromAsync(previews, (preview, place) => ({ ...plainSample(samples[place]), ...preview }));
    return { total, items };
  });
}

function rowPage(dataset: Dataset, { where, ids }: SampleFilter, { offset, limit }: PageRange): Page<number> {
  if (!ids) {
    return withSelection(dataset, { where }, (selection) => ({
      total: selection.count(),
      items: [...selection.rows({ offset, limit })],
    }));
  }
  const named = new Set(ids.map((id) => dataset.rowOf(id)));
  const rows = chosenRows(dataset, { where }).filter((row) => named.has(row));
  return { total: rows.length, items: [...rows.subarray(offset, offset + limit)] };
}

async function readOrExplain(reader: MemberReader, photo: Member | undefined): Promise<Buffer | Preview> {
  try {
    return photo ? await reader.read(photo) : {};
  } catch (error) {
    return { photoError: toBoxwoodError(error).reason };
  }
}

/** What there is of a cut photo is shown. */
export async function shrink(bytes: Buffer, side = THUMBNAIL_SIDE): Promise<Preview> {
  try {
    const thumbnail = await sharp(bytes, { failOn: 'none', limitInputPixels: MOST_PIXELS, autoOrient: true })
      .resize(side, side, { fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' })
      .jpeg()
      .toBuffer();
    return { thumbnail };
  } catch {
    return { photoError: 'it is damaged, too large, or in a format that cannot be shown' };
  }
}
