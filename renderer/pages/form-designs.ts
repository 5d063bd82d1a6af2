// The forms that are laid out by hand.
import { USUAL_TOKEN_BUDGET } from '../../core/data/plans/usual-limits.ts';
import type { BoxRule } from '../../core/data/images/variants.ts';
import { photosOf, type CatalogItem } from '../../core/workbench/model.ts';
import DatasetChoice from '../forms/DatasetChoice.svelte';
import { BOX_WAYS, BOXES_READ, type Ways } from '../forms/design.ts';
import { type FormDesign } from '../forms/form.svelte.ts';
import Figures from '../forms/Figures.svelte';
import { isGiven } from '../forms/form-values.ts';
import type { Form } from '../forms/form.svelte.ts';
import { isKeptSelection } from '../forms/catalog-words.ts';
import { itemAt, newestOf, tunedIn, withFamily, withFilter } from '../forms/starting-input.ts';
import { workbench } from '../state/workbench.svelte.ts';
import CardPreview from '../views/export/CardPreview.svelte';
import ExportContents from '../views/export/ExportContents.svelte';
import ExtractEstimate from '../views/images/ExtractEstimate.svelte';
import { MOST_POINTS } from '../views/map/most-points.ts';
import LoaderOffer, { writeLoader } from '../views/plan/LoaderOffer.svelte';
import ImportPreview from '../views/sources/ImportPreview.svelte';
import { flagsOf } from '../views/thresholds/estimates.svelte.ts';
import RuleEstimate from '../views/thresholds/RuleEstimate.svelte';

const FILTER = ['where', 'top'];

/** `names`, if the field is empty or holds a catalog item of none of these kinds. */
function unless(form: Form, field: string, kinds: string[], names: string[]): string[] {
  const kind = form.itemIn(field)?.kind;
  return (kind ? kinds.includes(kind) : isGiven(form.typed[field])) ? [] : names;
}

const extract: FormDesign = {
  main: ['source', 'where', 'model', 'out', 'skipBad'],
  panel: ExtractEstimate,
  hasForecast: true,
  start: (input, { dataset }) => withFilter({ source: dataset?.path, ...input }, 'source'),
  idle: (form) => unless(form, 'source', ['dataset'], FILTER),
};

const imageDb: FormDesign = {
  main: ['sources', { label: 'Boxes to keep', ways: BOX_WAYS }, 'compress', 'photos', 'out'],
  panel: RuleEstimate,
  hasForecast: true,
  start(input, { dataset }) {
    const shown = itemAt(input.sources) ?? (input.sources ? undefined : newestOf(dataset, 'image-db'));
    // A variant has lost boxes that a looser rule would keep, so the DB that it was cut from is read.
    const whole = !input.sources && shown?.sources.length === 1 ? itemAt(shown.sources) : undefined;
    const source = whole?.kind === 'image-db' ? whole : shown;
    const { rule, compress } = tunedIn<{ rule: BoxRule; compress: boolean }>(shown);
    const hasRule = BOX_WAYS.some(({ fields }) => fields.some((name) => isGiven(input[name])));
    const tuned = rule && !hasRule ? { ...flagsOf(rule), compress } : {};
    return { sources: source && [source.path], photos: source && photosOf(source), ...input, ...tuned };
  },
};

const textDb: FormDesign = {
  main: ['files', 'where', 'images', 'tokenizer', 'out', 'skipBad'],
  covers: ['idField', 'textField', 'imageField', 'targetField'],
  panel: ImportPreview,
  isPanelWide: (form) => form.itemIn('files')?.kind !== 'dataset',
  hasForecast: true,
  start(input, { dataset }) {
    const files = input.files ?? (dataset && [dataset.path]);
    const images =
      input.images ?? (itemAt(files)?.kind === 'dataset' ? newestOf(dataset, 'image-db')?.path : undefined);
    return withFilter({ ...input, files, images }, 'files');
  },
  idle: (form) => (form.itemIn('files')?.kind === 'dataset' ? ['perImage', 'split', 'encoding'] : FILTER),
};

const batches: FormDesign = {
  main: ['text', 'images', BOXES_READ, ['maxTokens', 'maxTxtLen', 'epochs'], 'planner', 'out', LoaderOffer],
  after: writeLoader,
  panel: Figures,
  hasForecast: true,
  start(input, { dataset }) {
    const source = itemAt(input.text) ?? (input.text ? undefined : newestOf(dataset, 'text-db'));
    const text = input.text ?? (source && [source.path]);
    // The plan's own page passes all that it has.
    if (input.planner) return input;
    const isOfIt = ({ sources }: CatalogItem): boolean => sources.includes(source?.path ?? '');
    const plan = workbench.itemsOf('plan').findLast(isOfIt);
    const { maxTokens = input.maxTokens ?? USUAL_TOKEN_BUDGET, maxTxtLen } = tunedIn<Record<string, number>>(plan);
    return {
      ...input,
      text,
      maxTokens,
      maxTxtLen: input.maxTxtLen ?? maxTxtLen ?? tunedIn<{ limit: number }>(source).limit,
    };
  },
};

const INDEX_TYPES: Ways = {
  label: 'Search',
  ways: [
    { title: 'Exact', fields: [] },
    { title: 'Faster and smaller', fields: ['recall', 'memory'], start: { recall: 0.95 } },
    { title: 'FAISS type', fields: ['factory', 'recall', 'memory'], needs: 'factory' },
  ],
};

const index: FormDesign = {
  main: ['sources', 'where', 'of', 'pool', 'metric', INDEX_TYPES, 'out'],
  panel: Figures,
  hasForecast: true,
  start: (input, { dataset }) =>
    withFilter({ sources: dataset && [dataset.path], metric: 'cosine', ...input }, 'sources'),
  idle(form) {
    const hasRegions = form.review.outlook?.forecast?.hasRegions ?? form.itemIn('sources')?.kind === 'image-db';
    const isDataset = form.itemIn('sources')?.kind === 'dataset';
    const hasStores = isDataset && newestOf(form.itemIn('sources'), 'vectors');
    return [
      ...unless(form, 'sources', ['dataset'], [...FILTER, 'vectors']),
      ...(hasStores ? [] : ['of']),
      ...(hasRegions ? [] : ['pool']),
      ...(hasRegions || isDataset ? ['ids', 'column', 'idColumn'] : []),
    ];
  },
};

const HOW_MANY: Ways = {
  label: 'Take',
  ways: [
    { title: 'All of them', fields: [] },
    { title: 'A number at random', fields: ['count'], needs: 'count' },
    { title: 'A share at random', fields: ['fraction'], start: { fraction: 0.1 }, needs: 'fraction' },
  ],
};

const subset: FormDesign = {
  main: ['source', 'ids', 'where', HOW_MANY, 'invert', 'out'],
  panel: Figures,
  hasForecast: true,
  start: (input) => (input.ids ? input : withFilter(input, 'source')),
  idle: (form) => [
    ...(isKeptSelection(form.typed.ids) ? FILTER : unless(form, 'source', ['dataset'], FILTER)),
    ...unless(form, 'source', ['text-db'], ['images', 'minTokens', 'maxTokens', 'textPattern', 'label', 'wholeImages']),
    ...unless(form, 'source', ['image-db'], ['usedBy']),
    ...unless(
      form,
      'source',
      ['image-db', 'text-db'],
      ['disjointFrom', 'minBoxes', 'maxBoxes', 'keyPattern', 'compress'],
    ),
  ],
};

const holdsDataset = ({ typed }: Form): boolean =>
  ((typed.paths ?? []) as string[]).some((path) => (workbench.item(path)?.kind ?? 'dataset') === 'dataset');

const exportPackage: FormDesign = {
  main: [ExportContents, 'where', ['title', 'license'], 'description', 'out'],
  covers: ['paths', 'exclude', 'excludeFrom'],
  panel: CardPreview,
  isPanelWide: () => true,
  hasForecast: true,
  start: (input) => withFilter(withFamily(input, 'export'), 'paths'),
  idle: (form) => (holdsDataset(form) ? [] : FILTER),
};

const check: FormDesign = {
  main: [DatasetChoice, 'where', 'for', 'repair'],
  covers: ['paths'],
  start: (input) => (input.repair ? input : withFamily(input, 'check')),
  idle: (form) => (holdsDataset(form) ? [] : FILTER),
};

const embed: FormDesign = {
  main: ['source', 'of', 'where', 'model', 'out', 'skipBad'],
  idle: (form) => unless(form, 'source', ['dataset'], ['of', ...FILTER]),
};

const map: FormDesign = {
  main: ['source', 'of', 'where', 'pool', ['sample', 'metric'], 'out'],
  start: (input) => ({ sample: MOST_POINTS, ...input }),
  idle: (form) => [
    ...unless(form, 'source', ['dataset'], ['of', 'vectors', ...FILTER]),
    ...unless(form, 'source', ['dataset', 'image-db'], ['pool']),
  ],
};

const duplicates: FormDesign = {
  main: ['source', 'of', 'where', 'against', ['threshold', 'metric'], 'out'],
  idle: (form) => unless(form, 'source', ['dataset'], ['of', 'vectors', ...FILTER]),
};

/** By operation. */
export const FORM_DESIGNS: Record<string, FormDesign | undefined> = {
  'images extract': extract,
  'images build': imageDb,
  'text build': textDb,
  buckets: batches,
  'index build': index,
  'vectors embed': embed,
  map,
  'retrieval duplicates': duplicates,
  subset,
  export: exportPackage,
  check,
};
