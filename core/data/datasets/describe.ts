// What `inspect` says about a dataset.
import { sizeOnDisk } from '../../base/files.ts';
import { counted, formatBytes, formatCount, someOf } from '../../base/wording.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import { followContainer } from './containers.ts';
import { isDataset } from './dataset-file.ts';
import { withDataset, type Dataset } from './dataset.ts';
import type { Field } from './fields.ts';
import { plainSample, type PlainSample } from './plain-sample.ts';

export interface DatasetDescription extends Description {
  kind: 'dataset';
  photoCount: number;
  textCount: number;
  boxCount: number;
  fields: Pick<Field, 'name' | 'type' | 'origin'>[];
  tags: Record<string, number>;
  /** The folders and files of photos that are gone, or have changed. */
  lostSources: { path: string; state: string }[];
  bytes: number;
}

export const datasetKind: KindReader = {
  matches: isDataset,
  describe: (path: string): Promise<DatasetDescription> => withDataset(path, 'read', describeDataset),
  record: (path: string, id: string): Promise<PlainSample> =>
    withDataset(path, 'read', (dataset) => plainSample(dataset.sample(id))),
};

function describeDataset(dataset: Dataset): DatasetDescription {
  const { folder, count, tags } = dataset;
  const [[photoCount, textCount, boxCount]] = dataset.rows<[number, number, number]>(
    'SELECT total(photo_count), total(text_count), total(box_count) FROM short_fields',
  );
  const fields = dataset.fields.map(({ name, type, origin }) => ({ name, type, origin }));
  const sources = dataset.containers.map((container) => followContainer(folder, container));
  const lostSources = sources.filter(({ state }) => state !== 'found').map(({ path, state }) => ({ path, state }));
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
    bytes,
    facts: facts.filter(([, value]) => value !== ''),
  };
}
