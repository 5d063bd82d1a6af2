// The Export tab's form.
import type { FormatName } from '../../../core/tools/exporting/format.ts';
import type { Ways } from '../../forms/design.ts';
import type { FormDesign, Piece } from '../../forms/form.svelte.ts';
import type { Input } from '../../forms/form-values.ts';
import type { FormRoute } from '../../state/navigation.svelte.ts';

export const OPERATION = 'dataset export';

export const FORMATS: Record<FormatName, { title: string; use: string; fields: string[] }> = {
  webdataset: { title: 'WebDataset shards', use: 'Tar files to stream, as open_clip does', fields: ['shardSize'] },
  parquet: { title: 'Parquet', use: 'Photos inside, for the Hugging Face Hub', fields: ['shardSize'] },
  imagefolder: { title: 'Imagefolder', use: 'Plain photo files, with one table', fields: ['metadata'] },
  conversations: { title: 'Conversations', use: 'JSON and photos, as LLaVA reads', fields: ['prompt', 'keepPaths'] },
};

const SPLITS: Ways = {
  label: 'Splits',
  ways: [
    { title: 'One split', fields: [] },
    { title: 'At random', fields: ['fractions', 'names'], start: { fractions: '0.8 0.1 0.1' }, needs: 'fractions' },
    { title: 'By a field', fields: ['splitBy'], needs: 'splitBy' },
  ],
};

export const OPTIONS: Piece[] = [
  SPLITS,
  'shuffle',
  ['shardSize', 'metadata', 'prompt', 'seed'],
  'keepPaths',
  ['title', 'license'],
  'skipBad',
];

export const DESIGN: FormDesign = { main: [...OPTIONS, 'out'] };

/** Those of the other formats. They keep their values, but are neither shown nor sent. */
export function idleFields(format: FormatName): string[] {
  return Object.values(FORMATS).flatMap(({ fields }) =>
    fields.filter((name) => !FORMATS[format].fields.includes(name)),
  );
}

/** What the folded options are set to. */
export function summaryOf({ fractions, splitBy, shuffle, shardSize, skipBad }: Input): string {
  const splits = Array.isArray(fractions) ? `split ${fractions.join(' : ')}` : 'one split';
  return [
    typeof splitBy === 'string' ? `split by ${splitBy}` : splits,
    shuffle ? 'shuffled' : 'in order',
    typeof shardSize === 'string' && `shards of ${shardSize}`,
    skipBad && 'skipping bad items',
  ]
    .filter(Boolean)
    .join(' · ');
}

const routes = new Map<string, FormRoute>();

/** A form keeps its entries by its route, so they are still there after a look at another tab. */
export function routeOf(dataset: string): FormRoute {
  const route = routes.get(dataset) ?? { view: 'form', operation: OPERATION, input: { dataset, format: 'webdataset' } };
  routes.set(dataset, route);
  return route;
}
