// The commands that read and mark a dataset's samples.
import * as z from 'zod';
import { counted, formatCount, formatFacts, formatTable } from '../../base/wording.ts';
import type { PlainSample } from '../../data/datasets/plain-sample.ts';
import { datasetField, sampleChoiceFields } from '../dataset-fields.ts';
import { common, field, path } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const SHOWN_ON_TERMINAL = 20;
const LONGEST_CELL = 60;
const MOST_FIELDS_SHOWN = 5;

const naturalNumber = z.int('must be a whole number').min(0, 'must not be negative');

const list = defineOperation({
  name: 'dataset list',
  title: 'List samples',
  summary: 'Count and list the samples that a filter keeps',
  examples: [
    'boxwood dataset list pets --where "problem IS NULL AND min(width, height) >= 200"',
    `boxwood dataset list pets --where "has_words('black cat')" --sort=-score --limit 5`,
    'boxwood dataset list pets --top score:30% --out best.csv',
  ],
  mode: 'query',
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    ...sampleChoiceFields,
    sort: field(z.string().min(1).optional(), 'The field to sort by; -FIELD puts the highest first', {
      valueName: 'FIELD',
    }),
    limit: field(
      naturalNumber.optional(),
      `List at most this many (default: ${SHOWN_ON_TERMINAL}; all with --json or --out)`,
    ),
    offset: field(naturalNumber.default(0), 'Leave out this many before the first', { advanced: true }),
    out: field(path.optional(), 'Write the samples to a .csv, .json or .jsonl file; any other name gets their ids', {
      role: 'output',
      pick: 'file',
      label: 'Output file',
      suggest: 'samples.csv',
    }),
    force: common.force,
  }),
  forPeople: (raw) => (raw.out === undefined ? { ...raw, limit: raw.limit ?? SHOWN_ON_TERMINAL } : raw),
  run: async (input, context) => (await import('../../data/datasets/list.ts')).listSamples(input, context),
  present({ count, total, samples, path, written = 0 }, { where, top, sort }) {
    const kept = `${formatCount(count)} of ${counted(total, 'sample')}`;
    if (path)
      return formatFacts([
        ['Kept', kept],
        ['Wrote', `${counted(written, 'sample')} to ${path}`],
      ]);
    const shown = samples.length < count ? `, of which ${formatCount(samples.length)} are shown` : '';
    return [samples.length > 0 && sampleTable(samples, [sort, top, where].join(' ')), kept + shown]
      .filter(Boolean)
      .join('\n\n');
  },
});

/** Shows the fields that the command mentions. */
function sampleTable(samples: PlainSample[], mentions: string): string {
  const words = new Set(mentions.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
  const names = Object.keys(samples[0].fields).filter((name) => words.has(name.toLowerCase()));
  const columns: [string, (sample: PlainSample) => unknown][] = [
    ['Id', ({ id }) => id],
    ...names.slice(0, MOST_FIELDS_SHOWN).map((name): (typeof columns)[number] => [name, ({ fields }) => fields[name]]),
  ];
  if (samples.some(({ tags }) => tags.length > 0)) columns.push(['Tags', ({ tags }) => tags.join(', ')]);
  if (samples.some(({ texts }) => texts.length > 0)) columns.push(['Text', ({ texts }) => texts.join(' | ')]);
  const rows = samples.map((sample) => columns.map(([, valueOf]) => cellOf(valueOf(sample))));
  return formatTable([columns.map(([heading]) => cellOf(heading)), ...rows]);
}

/** Control characters in a caption must not reach the terminal. */
function cellOf(value: unknown): string {
  if (value === null) return '–';
  if (typeof value === 'number' && !Number.isInteger(value)) return value.toFixed(4);
  const text = (typeof value === 'string' ? value : JSON.stringify(value)).replace(/\p{Cc}+/gu, ' ');
  return text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL - 1).toWellFormed()}…` : text;
}

const tagNames = z.array(z.string().trim().min(1, 'must not be empty').max(200)).optional();

const tag = defineOperation({
  name: 'dataset tag',
  title: 'Tag samples',
  summary: 'Add or remove tags on the samples that a filter keeps',
  examples: [
    'boxwood dataset tag pets --where "min(width, height) < 200" --add small',
    `boxwood dataset tag pets --where "has_words('kitten')" --remove small`,
  ],
  mode: 'query',
  inPlace: true,
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    ...sampleChoiceFields,
    add: field(tagNames, 'Tags to add', { valueName: 'TAG', label: 'Add tags' }),
    remove: field(tagNames, 'Tags to remove', { valueName: 'TAG', label: 'Remove tags' }),
  }),
  run: async (input, context) => (await import('../../data/datasets/tags.ts')).tagSamples(input, context),
  present({ count, added, removed }) {
    const lines = (changes: Record<string, number>, word: string): string | undefined =>
      Object.entries(changes)
        .map(([name, changed]) => `${name} ${word} ${counted(changed, 'sample')}`)
        .join('\n') || undefined;
    return formatFacts([
      ['Chosen', counted(count, 'sample')],
      ['Added', lines(added, 'to')],
      ['Removed', lines(removed, 'from')],
    ]);
  },
});

const relink = defineOperation({
  name: 'dataset relink',
  title: 'Relink photos',
  summary: 'Tell a dataset where its photos or shards have moved to',
  examples: ['boxwood dataset relink pets --from /old/disk/photos --to /new/disk/photos'],
  mode: 'query',
  inPlace: true,
  positionals: ['dataset'],
  input: z.object({
    dataset: datasetField,
    from: field(path, 'Where they were, or a folder above that', { role: 'input', asGiven: true, label: 'Old place' }),
    to: field(path, 'Where that is now', { role: 'input', asGiven: true, label: 'New place' }),
  }),
  run: async (input) => (await import('../../data/datasets/relink.ts')).relinkDataset(input),
  present: ({ count }, { to }) => `${counted(count, 'source')} found in ${to}`,
});

export const datasetOperations = [list, tag, relink] as const;
