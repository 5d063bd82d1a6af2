// The samples that a filter keeps, as a result or a file.
import type { Context } from '../../base/context.ts';
import { formatCount } from '../../base/wording.ts';
import { withDataset } from './dataset.ts';
import { writeList } from './list-file.ts';
import { plainSample, type PlainSample } from './plain-sample.ts';
import { withSelection, type PageRequest, type SampleChoice } from './selection.ts';

/** A result is held in memory. A file has no limit. */
const MOST_LISTED = 100_000;
const LISTED_BESIDE_FILE = 20;

export interface ListRequest extends SampleChoice, PageRequest {
  dataset: string;
  out?: string;
  force: boolean;
}

export interface Listing {
  /** The samples that the filter keeps, whatever the limit. */
  count: number;
  /** The samples of the dataset. */
  total: number;
  samples: PlainSample[];
  /** The file, and how many samples it lists. */
  path?: string;
  written?: number;
}

export function listSamples(request: ListRequest, context: Context): Promise<Listing> {
  const { out, force, sort, offset = 0 } = request;
  return withDataset(request.dataset, 'read', async (dataset) => {
    const limit = out ? request.limit : Math.min(request.limit ?? Infinity, MOST_LISTED);
    const { count, rows } = withSelection(dataset, request, (selection) => ({
      count: selection.count(),
      rows: selection.rows({ sort, limit, offset }),
    }));
    if (!out && Math.min(count - offset, request.limit ?? Infinity) > rows.length) {
      context.warn(
        `Only ${formatCount(rows.length)} of ${formatCount(count)} samples are listed. --out writes them all.`,
      );
    }
    if (out) await writeList(dataset, rows, { path: out, force }, context);
    const shown = out ? rows.subarray(0, LISTED_BESIDE_FILE) : rows;
    const samples = Array.from(dataset.batches(shown), (batch) => batch.map(plainSample)).flat();
    return { count, total: dataset.count, samples, path: out, written: out ? rows.length : undefined };
  });
}
