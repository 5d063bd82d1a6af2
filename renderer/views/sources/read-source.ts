import { someOf } from '../../../core/base/wording.ts';
import type { SourceChoice } from '../../../core/tools/importing/preview.ts';
import type { CatalogItem, Job, Origin } from '../../../core/workbench/model.ts';
import { call } from '../../state/bridge.ts';
import { navigation } from '../../state/navigation.svelte.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** Reads sources into a dataset, and shows it. `path` is the dataset that they were read into before. */
export async function readSource(choice: SourceChoice, path?: string): Promise<void> {
  const made = await call('catalog.read', { choice, path });
  if (made === path) return;
  navigation.openDataset(made);
  if (path) workbench.announce('The earlier dataset stays, with its tags and findings.');
}

/** Shows the dataset of a source, and makes it if there is none yet. */
export async function openSource(path: string): Promise<void> {
  const dataset = await call('catalog.openSource', { path });
  if (dataset) navigation.openDataset(dataset);
}

/** The last job that was to make this dataset. */
export function readingOf({ path }: CatalogItem): Job | undefined {
  return workbench.jobs.findLast(({ operation, input }) => operation === 'dataset create' && input.out === path);
}

function lastPart(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Empty where nothing was to be chosen. */
export function choicesInWords({ reading }: Origin): string {
  const { columns, photoFolders } = reading ?? {};
  const quoted = (name: string): string => `“${name}”`;
  return [
    columns && (columns.textField ? `Texts from ${quoted(columns.textField)}.` : 'No column of texts.'),
    columns?.imageField && `Photos named by ${quoted(columns.imageField)}.`,
    photoFolders?.length === 0 && 'No folder of photos was found.',
    photoFolders?.length && `Photos found in ${someOf(photoFolders.map(lastPart).map(quoted))}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
