// What `inspect` says about a dataset.
import { join } from 'node:path';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import { counted, formatBytes, formatCount, someOf } from '../../base/wording.ts';
import { PROVENANCE_FILE } from '../../storage/layouts.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import { readAttachments, type Attachment } from './attachments.ts';
import { followContainer } from './containers.ts';
import { isDataset } from './dataset-file.ts';
import { withDataset, type Dataset } from './dataset.ts';
import type { Field } from './fields.ts';
import { WAY_WORDS } from './id-ways.ts';
import { plainSample, type PlainSample } from './plain-sample.ts';
import { stalenessOf, type Staleness } from './staleness.ts';

export interface AttachmentDescription extends Pick<
  Attachment,
  'kind' | 'path' | 'idsAre' | 'modality' | 'column' | 'where' | 'top'
> {
  stale?: Staleness;
}

export interface DatasetDescription extends Description {
  kind: 'dataset';
  photoCount: number;
  textCount: number;
  boxCount: number;
  fields: Pick<Field, 'name' | 'type' | 'origin'>[];
  tags: Record<string, number>;
  /** The folders and files of photos that are gone, or have changed. */
  lostSources: { path: string; state: string }[];
  attachments: AttachmentDescription[];
  bytes: number;
}

export const datasetKind: KindReader = {
  matches: isDataset,
  describe: (path: string): Promise<DatasetDescription> => withDataset(path, 'read', describeDataset),
  record: (path: string, id: string): Promise<PlainSample> =>
    withDataset(path, 'read', (dataset) => plainSample(dataset.sample(id))),
};

/** Adding them up reads every row, and the window asks after each tag. They change only with the dataset's provenance. */
const knownTotals = new OpenCache<{ totals?: Dataset['totals']; close?(): void }>(() => ({}));

function totalsOf(dataset: Dataset): Dataset['totals'] {
  const file = join(dataset.folder, PROVENANCE_FILE);
  return isFile(file) ? (knownTotals.get(file).totals ??= dataset.totals) : dataset.totals;
}

function describeDataset(dataset: Dataset): DatasetDescription {
  const { folder, count, tags } = dataset;
  const { photoCount, textCount, boxCount } = totalsOf(dataset);
  const fields = dataset.fields.map(({ name, type, origin }) => ({ name, type, origin }));
  const sources = dataset.containers.map((container) => followContainer(folder, container));
  const lostSources = sources.filter(({ state }) => state !== 'found').map(({ path, state }) => ({ path, state }));
  const attachments = readAttachments(dataset).map((attachment): AttachmentDescription => {
    const { kind, path, idsAre, modality, column, where, top } = attachment;
    return { kind, path, idsAre, modality, column, where, top, stale: stalenessOf(dataset, attachment) };
  });
  const bytes = sizeOnDisk(folder);
  const [first] = count > 0 ? dataset.samples([0]) : [];
  const firstText = first?.texts[0] ? `: ${JSON.stringify(first.texts[0].text.slice(0, 200))}` : '';
  const parts = [
    counted(photoCount, 'photo'),
    counted(textCount, 'text'),
    boxCount && counted(boxCount, 'box', 'boxes'),
  ];
  const facts: [string, string][] = [
    ['Samples', formatCount(count)],
    ['Holds', parts.filter(Boolean).join(', ')],
    [
      'Photos in',
      someOf(
        sources.map(({ path }) => path),
        2,
      ),
    ],
    [
      'Fields',
      someOf(
        fields.map(({ name, type }) => `${name} (${type})`),
        40,
      ),
    ],
    ['Tags', Array.from(tags, ([tag, tagged]) => `${tag} (${formatCount(tagged)})`).join(', ')],
    ['Attached', attachments.map(attachmentLine).join('\n')],
    ['Stale', attachments.flatMap(({ path, stale }) => (stale ? `${path} ${stale.reason}` : [])).join('\n')],
    ['First sample', first ? first.id + firstText : ''],
    [FACT.size, formatBytes(bytes)],
    [
      FACT.problem,
      someOf(lostSources.map(({ path, state }) => `${path} ${state === 'missing' ? 'is gone' : 'has changed'}`)),
    ],
  ];
  return {
    kind: 'dataset',
    title: 'Dataset',
    count,
    photoCount,
    textCount,
    boxCount,
    fields,
    tags: Object.fromEntries(tags),
    lostSources,
    attachments,
    bytes,
    facts: facts.filter(([, value]) => value !== ''),
  };
}

function attachmentLine({ kind, path, idsAre, modality, where, top }: AttachmentDescription): string {
  const of = modality && !kind.endsWith('-db') ? ` of ${modality === 'text' ? 'texts' : 'photos'}` : '';
  const notes = [kind + of, WAY_WORDS[idsAre], where && `where ${where}`, top && `top ${top}`];
  return `${path} (${notes.filter(Boolean).join(', ')})`;
}
