// An export's README.md. Its YAML header tells the Hub and `load_dataset` the splits' files and the columns' types.
import { randomUUID } from 'node:crypto';
import { stringify } from 'yaml';
import { VERSION } from '../../base/version.ts';
import { counted, formatCount } from '../../base/wording.ts';
import type { RuleAccount } from '../../data/datasets/selection.ts';
import { markdownRow, markdownText } from '../../formats/text/markdown.ts';
import type { Columns } from './column-types.ts';
import type { FormatName, WrittenSplit } from './format.ts';
import { EXPORT_FORMATS } from './formats.ts';
import { cardFeatures } from './hub-features.ts';

export interface CardFacts {
  title: string;
  license?: string;
  format: FormatName;
  features: Columns;
  splits: WrittenSplit[];
  /** The samples of the whole dataset. */
  total: number;
  removed: RuleAccount[];
  /** Sentences on how the samples were split and ordered. */
  method: string[];
  notes: string[];
}

export function exportCard(facts: CardFacts): string {
  const { title, format, splits, total, removed, method, notes } = facts;
  const count = splits.reduce((sum, split) => sum + split.count, 0);
  const table = (heading: string[], rows: string[][]): string =>
    [markdownRow(heading), `| --- |${' ---: |'.repeat(heading.length - 1)}`, ...rows.map(markdownRow)].join('\n');
  let left = total;
  const account = removed.map((step) => [step.rule, formatCount(step.removed), formatCount((left -= step.removed))]);
  const blocks = [
    `---\n${header(facts)}---`,
    `# ${markdownText(title)}`,
    `${counted(count, 'sample')} as ${EXPORT_FORMATS[format].title}, exported by Boxwood ${VERSION}. Photos have their original bytes.`,
    '```python\nfrom datasets import load_dataset\n\ndataset = load_dataset("path/to/this/folder")\n```',
    '## Splits',
    table(
      ['Split', 'Samples', 'Files'],
      splits.map((split) => [split.name, formatCount(split.count), formatCount(split.files.length)]),
    ),
    method.map(markdownText).join(' '),
    '## Selection',
    removed.length > 0
      ? `The dataset had ${counted(total, 'sample')}. Each rule was applied to what the rules above it left.`
      : 'No sample of the dataset was left out.',
    removed.length > 0 && table(['Rule', 'Removed', 'Left'], account),
    notes.length > 0 && `## Notes\n\n${notes.map((note) => `- ${markdownText(note)}`).join('\n')}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function header({ title, license, format, features: columns, splits }: CardFacts): string {
  const features = cardFeatures(columns);
  const files = splits.map(({ name }) => ({ split: name, path: EXPORT_FORMATS[format].dataFiles(name) }));
  const yaml = stringify(
    {
      pretty_name: title,
      license,
      configs: [
        {
          config_name: 'default',
          // `load_dataset` keys its cache on the folder's name and this header, and would serve an earlier export.
          description: `Export ${randomUUID()}`,
          data_files: files,
          // The imagefolder reader heeds only a config's own features.
          features: format === 'imagefolder' ? features : undefined,
        },
      ],
      dataset_info: {
        features,
        splits: splits.map(({ name, bytes, count }) => ({ name, num_bytes: bytes, num_examples: count })),
      },
    },
    // Each string stays on one line, so that none can end the header.
    {
      version: '1.1',
      aliasDuplicateObjects: false,
      lineWidth: 0,
      doubleQuotedAsJSON: true,
      defaultStringType: 'QUOTE_DOUBLE',
      defaultKeyType: 'PLAIN',
    },
  );
  // PyYAML refuses these, or takes them for line breaks.
  return yaml.replace(
    /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
