// One variant of an image DB: its records, and whether `__keys__` and the nbb file agree with them.
import { basename, dirname, join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { Column, eachRow, RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { listedKeyPieces } from '../../data/images/image-listing.ts';
import { readNbbPieces } from '../../data/images/nbb-file.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { nbbFileName, parseVariantName } from '../../data/images/variants.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { examineImages, type ImageFacts } from './examine-image.ts';
import { GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { FaultCode, Findings } from './problems.ts';
import { readSide } from './read-side.ts';
import { scanRecords, type ScanOptions } from './scan-records.ts';

/** What the scan found in each record. An image is its row in `keys`, which all the DBs of one check share. */
export class ImageRecords extends RowMap {
  readonly keys: KeyTable;
  /** Records differ in few ways, so each holds only its place here. */
  readonly kinds: { facts: ImageFacts | undefined; count: number }[] = [];
  readonly #places = new Map<string, number>();

  constructor(keys: KeyTable) {
    super();
    this.keys = keys;
  }

  /** Of the first record that is of use. */
  get first(): ImageFacts | undefined {
    return this.kinds.find(({ facts }) => facts)?.facts;
  }

  store(images: Uint32Array, batch: (ImageFacts | undefined)[]): void {
    batch.forEach((facts, index) => {
      const text = JSON.stringify(facts ?? null);
      const place = this.#places.get(text) ?? this.kinds.push({ facts, count: 0 }) - 1;
      this.#places.set(text, place);
      this.kinds[place].count++;
      this.set(images[index], place);
    });
  }

  factsOf(image: number): ImageFacts | undefined {
    return this.kinds.at(this.get(image) ?? Infinity)?.facts;
  }

  /** In key order, without the records that are of no use. */
  eachUsable(context: Context, visit: (image: number, facts: ImageFacts) => void): Promise<void> {
    return this.each(context, (image, place) => {
      const { facts } = this.kinds[place];
      if (facts) visit(image, facts);
    });
  }
}

export interface ImageScan {
  records: ImageRecords;
  listedKeys?: Column;
  /** Where a threshold variant's nbb file belongs. */
  nbbPath?: string;
  counts?: RowMap;
}

export async function checkImages(findings: Findings, options: ScanOptions, context: Context): Promise<ImageScan> {
  const { path } = findings;
  const keys = options.imageKeys;
  const variant = parseVariantName(basename(path));
  const records = options.own(new ImageRecords(keys));
  await scanRecords(examineImages, { path, variant }, { ...options, unit: 'image', findings, keys, records }, context);
  const report = findings.reporter('image', keys);

  const reportMinority = async (code: FaultCode, traitOf: (facts: ImageFacts) => string): Promise<void> => {
    const tally = new Map<string, number>();
    for (const { facts, count } of records.kinds)
      if (facts) tally.set(traitOf(facts), (tally.get(traitOf(facts)) ?? 0) + count);
    if (tally.size < 2) return;
    const [[usual]] = [...tally].sort((a, b) => b[1] - a[1]);
    await records.eachUsable(context, (image, facts) => {
      if (traitOf(facts) !== usual) report(code, image, () => `${traitOf(facts)}; most have ${usual}`);
    });
  };
  const compareKeys = (code: FaultCode, images: Column): Promise<void> =>
    closing(new Column(), async (isListed) => {
      await eachRow(images.length, context, (place) => {
        const image = images.get(place);
        if (isListed.get(image)) report(code, image, 'listed twice');
        if (!records.has(image)) report(code, image, 'listed, but it has no record');
        isListed.set(image, 1);
      });
      await records.each(context, (image) => isListed.get(image) || report(code, image, 'not listed'));
    });
  const reportFewerBoxes = (claimed: (image: number) => number, isExempt: (image: number) => boolean): Promise<void> =>
    records.eachUsable(context, (image, { rows }) => {
      if (rows < claimed(image) && !isExempt(image)) {
        report('fewer-boxes', image, () => `it has ${rows}, and the loader assumes ${claimed(image)}`);
      }
    });

  await reportMinority('dimension-mismatch', ({ dim }) => `${dim} values a box`);
  await reportMinority('dtype-mismatch', ({ dtypes }) => dtypes);
  const listedKeys = await readListedKeys(findings, keys, context);
  if (listedKeys) await compareKeys('keys-mismatch', listedKeys);
  const rule = variant?.rule;
  if (rule?.mode === 'fixed') {
    // Ground-truth records hold one box for each object, and their loader counts them.
    const isExempt = (image: number): boolean =>
      options.for !== 'mrc' && keys.at(image).startsWith(GROUND_TRUTH_PREFIX);
    await reportFewerBoxes(() => rule.numBb, isExempt);
  }
  if (rule?.mode !== 'threshold') return { records, listedKeys };

  const nbbPath = join(dirname(path), nbbFileName(rule));
  const counts = await readSide(nbbPath, () => readCounts(nbbPath, keys, context), findings);
  if (!counts) return { records, listedKeys, nbbPath };
  await compareKeys('nbb-mismatch', counts.rows);
  await counts.each(context, (image, count) => {
    const nbb = records.factsOf(image)?.nbb;
    if (nbb && (count < nbb.least || count > nbb.most)) {
      report('nbb-mismatch', image, () => `the file says ${count}, and the record gives ${nbb.likeliest}`);
    }
  });
  // A count that breaks the rule is reported as that.
  await reportFewerBoxes(
    (image) => counts.get(image) ?? 0,
    (image) => findings.hasRow('nbb-mismatch', image),
  );
  return { records, listedKeys, nbbPath, counts };
}

/** An nbb file, by rows of `keys`. */
export async function readCounts(path: string, keys: KeyTable, context: Context): Promise<RowMap> {
  const counts = new RowMap();
  for await (const piece of readNbbPieces(path, context)) {
    keys.addAll(piece.keys).forEach((image, index) => counts.set(image, piece.counts[index]));
  }
  return counts;
}

function readListedKeys(findings: Findings, keys: KeyTable, context: Context): Promise<Column | undefined> {
  return closing(new ImageDb(findings.path), async ({ lmdb, path }) => {
    try {
      const value = lmdb.sourceOf(KEYS_ENTRY);
      if (!value) return void findings.add('keys-missing', 'file', KEYS_ENTRY, 'absent from data.mdb');
      const listed = new Column();
      for await (const piece of listedKeyPieces(value, path, context))
        keys.addAll(piece).forEach((image) => listed.push(image));
      return listed;
    } catch (thrown) {
      const { code, reason } = toBoxwoodError(thrown);
      if (code === 'cancelled' || code === 'out-of-memory') throw thrown;
      return void findings.add('broken-file', 'file', KEYS_ENTRY, reason);
    }
  });
}
