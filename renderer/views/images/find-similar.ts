// S, from any view to the hits of a fitting index.
import { regionId } from '../../../core/data/images/region-id.ts';
import type { Question } from '../../../core/tools/browsing/questions.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { attachmentsOf } from '../../../core/workbench/owners.ts';
import { query } from '../../state/bridge.ts';
import { offerCommands } from '../../state/commands.svelte.ts';
import { navigation } from '../../state/navigation.svelte.ts';
import { setting } from '../../state/settings.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import { indexOf, originsOf } from './catalog-indexes.ts';
import { imageSourceOf } from './image-source.ts';

/** For the page of an index, or for the first index that a dataset gets. */
let waiting: { path: string; question: Question; box?: { path: string; id: string } } | undefined;

/** The question that S left for this index's page. */
export function takeQuestion(index: CatalogItem): Question | undefined {
  const [left, paths] = [waiting, [index.path, workbench.ownerOf(index)?.path]];
  waiting = undefined;
  if (!left || !paths.includes(left.path)) return undefined;
  return left.box && originsOf(index).includes(left.box.path) ? { id: left.box.id } : left.question;
}

/** Offers `S` for as long as the calling view is shown. `search` gets the selected record's id. */
export function offerFindSimilar(selected: () => string | undefined, search: (id: string) => unknown): void {
  offerCommands(() => {
    const id = selected();
    const disabled = id === undefined ? 'Select a record first' : undefined;
    const run = (): unknown => id !== undefined && search(id);
    return [{ id: 'find-similar', title: 'Find similar', shortcut: 'S', menu: 'Edit', disabled, run }];
  });
}

function open({ path }: CatalogItem, question: Question): void {
  waiting = { path, question };
  navigation.openDataset(path, undefined, { question, preview: '' });
}

/** Searches the index that the dataset's Search tab last showed. Without one, that tab offers to make it. */
export function findSimilarSample(dataset: CatalogItem, sample: string, box?: { path: string; id: string }): void {
  const indexes = attachmentsOf(dataset, workbench.items).filter(({ kind }) => kind === 'index');
  const index = indexes.find(({ path }) => path === setting(`tab:search:${dataset.path}`)) ?? indexes.at(-1);
  if (index) return open(index, { sample });
  waiting = { path: dataset.path, question: { sample }, box };
  navigation.openTab(dataset.path, 'search');
}

/** For a record of an image or text DB, or a box. Without an index it leads to the making of one. */
export async function findSimilar(item: CatalogItem, key: string, row?: number): Promise<void> {
  const { path, kind, name } = item;
  const [id, dataset, index] = [regionId(key, row), workbench.ownerOf(item), indexOf(path, row !== undefined)];
  if (index) return open(index, { id });
  // Variants that were cut from one DB have the same features.
  const whole = item.sources.find((source) => workbench.item(source)?.kind === 'image-db') ?? path;
  const cuts = workbench.itemsOf('image-db').filter(({ sources }) => sources.join() === whole);
  const ofCut = cuts.map((cut) => indexOf(cut.path, row !== undefined)).findLast(Boolean);
  if (ofCut) return open(ofCut, { id, of: imageSourceOf(item) });
  const hasIndex = dataset && attachmentsOf(dataset, workbench.items).some((each) => each.kind === 'index');
  // Another index of the dataset knows nothing of this box.
  if (dataset && (row === undefined || !hasIndex)) {
    const [sample] = await query('lookup sample ids', { path: dataset.path, of: path, ids: [key] });
    if (sample !== undefined) return findSimilarSample(dataset, sample, row === undefined ? undefined : { path, id });
  }
  workbench.announce(`To find similar records, ${name} needs an index`);
  if (kind === 'text-db') navigation.openForm('vectors embed', { source: path });
  else
    navigation.openForm('index build', {
      sources: [path],
      metric: 'cosine',
      ...(row !== undefined && { pool: 'regions' }),
    });
}
