// What the Export tab asks, and the input of `dataset export` that the answers make.
import { formatCount } from '../../../core/base/wording.ts';
import type { FormatName } from '../../../core/tools/exporting/format.ts';

export const FORMATS: Record<FormatName, { title: string; use: string }> = {
  webdataset: { title: 'WebDataset shards', use: 'Tar files to stream, as open_clip does' },
  parquet: { title: 'Parquet', use: 'Photos inside, for the Hugging Face Hub' },
  imagefolder: { title: 'Imagefolder', use: 'Plain photo files, with one table' },
  conversations: { title: 'Conversations', use: 'JSON and photos, as LLaVA reads them' },
};

export interface ExportChoices {
  format: FormatName;
  splits: 'None' | 'At random' | 'By a field';
  /** Percentages. Training gets the rest. */
  validation: number;
  test: number;
  splitBy: string;
  shuffle: boolean;
  seed: number;
  shardSamples: number;
  fileMebibytes: number;
  prompt: string;
  license: string;
}

export const DEFAULT_CHOICES: ExportChoices = {
  format: 'webdataset',
  splits: 'None',
  validation: 10,
  test: 10,
  splitBy: '',
  shuffle: false,
  seed: 0,
  shardSamples: 10_000,
  fileMebibytes: 500,
  prompt: '',
  license: '',
};

function sharesOf({ validation, test }: ExportChoices): [name: string, percent: number][] {
  return Object.entries({ train: 100 - validation - test, validation, test }).filter(([, percent]) => percent > 0);
}

/** Why these cannot be exported, if they cannot. */
export function faultOf(choices: ExportChoices): string | undefined {
  const held = choices.validation + choices.test;
  if (choices.splits === 'By a field' && !choices.splitBy) return 'Choose the field that names the splits.';
  if (choices.splits !== 'At random') return undefined;
  if (held === 0) return 'Give validation or test a share.';
  return held >= 100 ? 'Validation and test leave nothing to train on.' : undefined;
}

export function inputOf(choices: ExportChoices): Record<string, unknown> {
  const { format, splits, splitBy, shuffle, seed, shardSamples, fileMebibytes, prompt, license } = choices;
  const shares = splits === 'At random' ? sharesOf(choices) : undefined;
  return {
    format,
    names: shares?.map(([name]) => name),
    fractions: shares?.map(([, percent]) => percent),
    splitBy: splits === 'By a field' ? splitBy : undefined,
    shuffle,
    seed,
    shardSize: format === 'webdataset' ? shardSamples : format === 'parquet' ? `${fileMebibytes}M` : undefined,
    prompt: (format === 'conversations' && prompt.trim()) || undefined,
    license: license.trim() || undefined,
  };
}

/** What the folded options are set to. */
export function summaryOf(choices: ExportChoices): string {
  const { format, splits, splitBy, shuffle, shardSamples, fileMebibytes } = choices;
  const random = sharesOf(choices).map(([name, percent]) => `${percent}% ${name}`);
  return [
    { None: 'one split', 'At random': random.join(', '), 'By a field': `split by ${splitBy || 'a field'}` }[splits],
    shuffle ? 'shuffled' : 'in order',
    format === 'webdataset' && `up to ${formatCount(shardSamples)} samples a shard`,
    format === 'parquet' && `up to ${formatCount(fileMebibytes)} MiB a file`,
  ]
    .filter(Boolean)
    .join(' · ');
}
