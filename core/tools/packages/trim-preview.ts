// Describes trimmed DBs and their plans as `applyTrims` would, without copying a DB.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BadItems } from '../../base/bad-items.ts';
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { removeTree } from '../../base/files.ts';
import { describeImageDb } from '../../data/images/describe.ts';
import type { ImageListing } from '../../data/images/image-listing.ts';
import { withPlanDatasets } from '../../data/plans/datasets.ts';
import { ImagePlaces } from '../../data/plans/image-places.ts';
import type { Dataset } from '../../data/plans/item-lengths.ts';
import { planDatasets } from '../../data/plans/make-plan.ts';
import { readPlan } from '../../data/plans/plan-file.ts';
import { describeTextDb } from '../../data/text/describe.ts';
import { TextDb } from '../../data/text/text-db.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { imagesOfRows, withDatabases } from '../selection/collection.ts';
import type { Contents } from './contents.ts';
import type { Trim } from './exclusions.ts';
import type { Holder } from './package-links.ts';

/** Changes the descriptions in `contents`. Returns the plans that change. */
export async function describeTrims(
  contents: Contents,
  trims: Trim[],
  holders: Holder[],
  context: Context,
): Promise<string[]> {
  for (const { dataset, kept, fact } of trims) {
    const description = await withDatabases({}, async (open) => {
      const db = open(dataset.source);
      if (!(db instanceof TextDb)) return describeImageDb(db, context, kept);
      const [images, isUsed] = [await imagesOfRows(db, context, kept), new Column()];
      let imageCount = 0;
      const use = (image: number): void => {
        imageCount += 1 - isUsed.get(image);
        isUsed.set(image, 1);
      };
      await eachRow(kept.length, context, (place) => images.each(kept[place], use));
      return describeTextDb(db, context, { rows: kept, imageCount });
    });
    dataset.description = { ...description, facts: [...description.facts, fact] };
  }
  const keptRows = new Map(trims.map(({ dataset, kept }) => [dataset.path, maskOf(kept)]));
  const plans = holders.filter(
    ({ kind, links }) => kind === 'plan' && links.some(({ packed = '' }) => keptRows.has(packed)),
  );
  for (const { path, links } of plans) {
    const item = contents.datasets.find((packed) => packed.path === path);
    if (!item) continue;
    const keptOf = (db: string): Column | undefined =>
      keptRows.get(links.find(({ target }) => target.path === db)?.packed ?? '');
    const plan = readPlan(item.source);
    const scratch = mkdtempSync(join(tmpdir(), 'boxwood-plan-'));
    try {
      const staged = join(scratch, 'plan.json');
      await withPlanDatasets(plan, context, async (opened) => {
        const trimmed: Dataset[] = [];
        for (const dataset of opened) trimmed.push({ ...dataset, keeps: await keptTexts(dataset, keptOf, context) });
        return planDatasets(trimmed, plan.options, new BadItems(true), { staged, final: staged }, context);
      });
      item.description = await inspectPath(staged, {}, context);
    } finally {
      removeTree(scratch);
    }
  }
  return plans.map(({ path }) => path);
}

async function keptTexts(
  { text, images }: Dataset,
  keptOf: (db: string) => Column | undefined,
  context: Context,
): Promise<Dataset['keeps']> {
  const rows = keptOf(text.path);
  if (rows || !images.some(({ path }) => keptOf(path))) return rows && ((row) => rows.get(row) > 0);
  // The text DB is not packed, so its texts go only by losing their images.
  const listings: ImageListing[] = [];
  for (const db of images) listings.push(await db.readListing(context, false));
  const [places, masks] = [await ImagePlaces.read(text, listings, context), images.map(({ path }) => keptOf(path))];
  const keeps = (holder: number, row: number): boolean => row >= 0 && masks[holder]?.get(row) !== 0;
  const stays = (place: number): boolean => {
    const [first, row] = [places.holderOf(place), places.rowOf(place)];
    if (first === images.length) return false;
    if (keeps(first, row)) return true;
    const key = listings[first].keys.at(row);
    return listings.some((listing, holder) => keeps(holder, listing.rowOf(key)));
  };
  return (row) => [places.of(row)].flat().every(stays);
}

function maskOf(rows: Uint32Array): Column {
  const mask = new Column();
  for (const row of rows) mask.set(row, 1);
  return mask;
}
