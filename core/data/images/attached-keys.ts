// What a dataset knows of the keys of an image DB that was extracted from it.
import { resolveProvenance } from '../../storage/provenance.ts';
import { attachmentsAt, imageKeysOf, type NewAttachment } from '../datasets/attachments.ts';
import { isDataset } from '../datasets/dataset-file.ts';
import { withDataset } from '../datasets/dataset.ts';
import type { MadeFrom } from '../datasets/made-from.ts';
import { chosenRows } from '../datasets/selection.ts';
import { stalenessOf } from '../datasets/staleness.ts';

export interface AttachedKeys {
  samples: MadeFrom;
  /** By key. */
  photoNames: Map<string, string>;
  /** For a variant that is cut from this one. */
  attachment: Omit<NewAttachment, 'path'>;
}

/** Undefined unless the variant is attached to the dataset that it was made from, and its keys still hold. */
export async function attachedKeys(variant: string): Promise<AttachedKeys | undefined> {
  const samples = resolveProvenance<{ samples: MadeFrom }>(variant)?.options.samples;
  if (typeof samples?.dataset !== 'string' || !isDataset(samples.dataset)) return undefined;
  return withDataset(samples.dataset, 'read', (dataset) => {
    const found = attachmentsAt(dataset, variant).find(({ idsAre }) => idsAre === 'imageKey');
    const stale = found && stalenessOf(dataset, found);
    if (!found || (stale && stale.cause !== 'filter')) return undefined;
    const { kind, idsAre, modality, where, top } = found;
    // A filter that now keeps other samples no longer says what the DB holds.
    const filter = stale ? {} : { where, top, rows: chosenRows(dataset, found) };
    return {
      samples,
      photoNames: new Map(imageKeysOf(dataset.db, found)),
      attachment: { kind, idsAre, modality, ...filter },
    };
  });
}
