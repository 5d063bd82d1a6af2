// `vectors name`: a dataset with one sample for each vector, from a list of names or a table, with the vectors attached.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { requireExisting } from '../../base/files.ts';
import { PassedOverList } from '../../base/passed-over.ts';
import { counted } from '../../base/wording.ts';
import { setBackLink } from '../../data/datasets/back-links.ts';
import type { IdWay } from '../../data/datasets/id-ways.ts';
import { writeDataset } from '../../data/datasets/write-dataset.ts';
import { sinkOf, type SourceFlags } from '../importing/format.ts';
import { LeftOutList } from '../importing/left-out.ts';
import { readNames } from '../importing/names.ts';
import { PhotoReport } from '../importing/naming/photo-report.ts';
import { listAttachable, sideOfFolder, type Attachable } from './listings.ts';

export interface NameRequest extends Pick<SourceFlags, 'photos' | 'idField' | 'textField' | 'imageField'> {
  vectors: string;
  names: string;
  column?: string;
  out: string;
  force: boolean;
}

export interface NamedVectors {
  path: string;
  count: number;
  idsAre: IdWay;
}

export async function nameVectors(request: NameRequest, context: Context): Promise<NamedVectors> {
  const { vectors, names, out, force, photos, idField, textField, imageField } = request;
  const flags = { photos, idField, textField, imageField };
  for (const path of photos ? [names, photos] : [names]) requireExisting(path);
  const { column, modality } = sideOfFolder(vectors, request);
  const listing = await listAttachable(vectors, { column, encoding: context.encoding }, context);
  const { kind, path } = listing;
  if (kind !== 'vectors' && kind !== 'index')
    throw new BoxwoodError('usage', 'only vectors and indexes can be given names', { path });
  const photoReport = new PhotoReport();
  const tally = await IdTally.of(listing);
  let idsAre: IdWay = 'position';
  const { count } = await writeDataset(
    { out, force, sources: [names], options: flags },
    context,
    async (writer, scratch) => {
      const sink = sinkOf(writer, {
        add(sample) {
          tally.add(sample.id);
          writer.add(sample);
        },
      });
      const lists = { bad: new BadItems(false), passedOver: new PassedOverList(), leftOut: new LeftOutList() };
      await readNames(names, {
        flags,
        context,
        sink,
        scratch,
        photoFolders: photos ? [photos] : [],
        photoReport,
        ...lists,
      });
      idsAre = tally.way(names);
      writer.attach({ kind, path, idsAre, column, modality: modality ?? listing.modality });
    },
  );
  setBackLink(path, out, true, context);
  for (const warning of photoReport.warnings) context.warn(warning);
  return { path: out, count, idsAre };
}

/** Tells whether names go with the vectors by id or by position. Each vector must get exactly one. */
class IdTally {
  readonly #isNumbered: Attachable['isNumbered'];
  /** The vectors' own ids that no name has had yet. */
  readonly #unnamed = new Set<string>();
  #total = 0;
  #count = 0;
  #isInOrder = true;

  static async of(listing: Attachable): Promise<IdTally> {
    const tally = new IdTally(listing.isNumbered);
    for await (const ids of listing.batches()) {
      tally.#total += ids.length;
      if (listing.isNumbered !== true) for (const id of ids) tally.#unnamed.add(id);
    }
    return tally;
  }

  constructor(isNumbered: Attachable['isNumbered']) {
    this.#isNumbered = isNumbered;
  }

  add(id: string): void {
    this.#unnamed.delete(id);
    this.#isInOrder &&= id === String(this.#count);
    this.#count++;
  }

  way(path: string): IdWay {
    if (this.#count !== this.#total) {
      const reason = `it has ${counted(this.#count, 'name')} for ${counted(this.#total, 'vector')}`;
      throw new BoxwoodError('shape-mismatch', reason, { path }, { hint: 'Each vector needs one line or row.' });
    }
    const [unnamed] = this.#unnamed;
    if (this.#isNumbered === 'maybe' && unnamed === undefined && !this.#isInOrder) {
      const reason = 'its ids are the numbers of the vectors in another order, so they could go by id or by position';
      throw new BoxwoodError('ambiguous', reason, { path }, { hint: 'Sort it by id, or leave the ids out.' });
    }
    if (this.#isNumbered) return 'position';
    if (unnamed === undefined) return 'sample';
    const reason = `the vectors have ids of their own, and it lacks ${counted(this.#unnamed.size, 'id')}, such as ${JSON.stringify(unnamed)}`;
    throw new BoxwoodError('unknown-key', reason, { path }, { hint: 'Give a table with a column of those ids.' });
  }
}
