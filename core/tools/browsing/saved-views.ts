// Named filters and sorts. They are a note in the dataset, so they travel with it and make no attachment stale.
import * as z from 'zod';
import { BoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { annotate, browse } from './browsed-dataset.ts';
import { savedView, type SavedView } from './saved-view.ts';

const NOTE = 'savedViews';
const VERSION = 1;

export function savedViews(path: string): SavedView[] {
  return browse(path, ({ dataset }) => viewsOf(dataset));
}

/** Without a view, that name is forgotten. Returns the view that had the name, which is what an undo needs. */
export function saveView(path: string, name: string, view?: Omit<SavedView, 'name'>): Promise<SavedView | undefined> {
  return annotate(path, (dataset) => {
    const save = (): SavedView | undefined => {
      const before = viewsOf(dataset);
      const views = [...before.filter((other) => other.name !== name), ...(view ? [{ ...view, name }] : [])];
      const note = JSON.stringify({ version: VERSION, views: views.sort((a, b) => a.name.localeCompare(b.name)) });
      dataset.db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(NOTE, note);
      return before.find((other) => other.name === name);
    };
    return dataset.db.transaction(save).immediate();
  });
}

function viewsOf(dataset: Dataset): SavedView[] {
  const note = dataset.note<{ version?: unknown; views?: unknown } | null>(NOTE);
  if (note === undefined) return [];
  requireKnownVersion(note?.version, VERSION);
  const { data } = z.array(savedView).safeParse(note?.views);
  if (!data) throw new BoxwoodError('corrupt', 'its saved views are damaged', { path: dataset.folder });
  return data;
}
