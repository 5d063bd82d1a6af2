// How an attachment stands to its dataset, for the note in its view.
import { finderFor } from '../../data/datasets/attached-ids.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { knownKeying } from '../../data/datasets/keying.ts';
import { stalenessOf } from '../../data/datasets/staleness.ts';

export interface AttachmentState {
  /** Whether its ids lead to samples. */
  isLinked: boolean;
  /** What is wrong. It reads on from the attachment's name. */
  trouble?: string;
  /** The dataset's. */
  fields: string[];
}

export function attachmentState(path: string, of: string): Promise<AttachmentState> {
  return withDataset(path, 'read', (dataset) => {
    const fields = dataset.fields.map(({ name }) => name);
    const { attachment } = knownKeying(dataset, of) ?? {};
    const trouble = attachment ? stalenessOf(dataset, attachment)?.reason : undefined;
    const isLinked = typeof finderFor(dataset, of) === 'function';
    return { isLinked, fields, trouble: isLinked ? trouble : (trouble ?? 'is not attached to the dataset') };
  });
}
