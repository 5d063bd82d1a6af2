// Everything the page may ask of the main process. The bridge's types are derived from this map.
import { clipboard, dialog, nativeTheme, shell, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { idListText } from '../core/workbench/kept-files.ts';
import { LONGEST_TAG } from '../core/workbench/model.ts';
import { recipeOf } from '../core/workbench/saved-recipe.ts';
import type { Workbench } from '../core/workbench/workbench.ts';
import { saveAs } from './dialogs.ts';
import { menuEntry, setMenu } from './menu.ts';
import { theme } from './window-place.ts';

/** What a call can reach. */
export interface Host {
  workbench: Workbench;
  window: BrowserWindow;
  /** The paths named on the command line. */
  startPaths: string[];
  /** Queries under way, by the page's ticket. */
  queries: Map<number, AbortController>;
  /** The first view is drawn, or has failed with this message. */
  onSettled(failure?: string): void;
}

interface Call<Shape extends z.ZodRawShape, Result> {
  schema: z.ZodObject<Shape>;
  handle(args: z.output<z.ZodObject<Shape>>, host: Host): Result;
}

function call<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  handle: Call<Shape, Result>['handle'],
): Call<Shape, Result> {
  return { schema: z.strictObject(shape), handle };
}

const path = z.string().min(1);
const ids = z.array(z.string());
/** The engine checks `input` against the operation's own schema. */
const request = { operation: z.string(), input: z.record(z.string(), z.unknown()) };

export const CALLS = {
  start: call({}, async (_, { workbench, startPaths }) => ({
    operations: await workbench.operations(),
    library: workbench.catalog.items(),
    jobs: workbench.jobs.list(),
    notice: workbench.catalog.notice,
    settings: workbench.catalog.settings(),
    paths: startPaths,
  })),
  settled: call({ failure: z.string().optional() }, ({ failure }, host) => host.onSettled(failure)),

  query: call({ ticket: z.int(), ...request }, ({ ticket, operation, input }, { workbench, queries }) => {
    const cancellation = new AbortController();
    queries.set(ticket, cancellation);
    return workbench.query(operation, input, cancellation.signal).finally(() => queries.delete(ticket));
  }),
  'query.cancel': call({ ticket: z.int() }, ({ ticket }, { queries }) => queries.get(ticket)?.abort()),

  'library.open': call({ paths: z.array(path) }, ({ paths }, { workbench }) => workbench.open(paths)),
  'library.remove': call({ path }, (args, { workbench }) => workbench.remove(args.path)),
  'library.missing': call({}, (_, { workbench }) => workbench.missing()),
  'library.locate': call({ path, chosen: path }, (args, { workbench }) => workbench.locate(args.path, args.chosen)),
  'library.attachPhotos': call({ path, folder: path }, (args, { workbench }) =>
    workbench.attachPhotos(args.path, args.folder),
  ),

  'settings.save': call({ settings: z.record(z.string(), z.unknown()) }, ({ settings }, { workbench }) =>
    workbench.catalog.saveSettings(settings),
  ),

  'tags.list': call({ path }, (args, { workbench }) => workbench.catalog.tags(args.path)),
  'tags.set': call({ path, tag: z.string().min(1).max(LONGEST_TAG), ids, tagged: z.boolean() }, (args, { workbench }) =>
    workbench.catalog.setTag(args.path, args.tag, args.ids, args.tagged),
  ),
  'selections.keep': call({ ids }, (args, { workbench }) =>
    workbench.files.keepSelection(idListText(args.ids), '.txt'),
  ),
  'selections.saveAs': call({ ids, name: z.string() }, (args, { window }) =>
    saveAs(window, args.name, () => idListText(args.ids)),
  ),

  'jobs.result': call({ id: z.int() }, ({ id }, { workbench }) => workbench.files.result(id)),
  'jobs.submit': call(request, ({ operation, input }, { workbench }) => workbench.jobs.submit(operation, input).job.id),
  'jobs.cancel': call({ id: z.int() }, ({ id }, { workbench }) => workbench.jobs.cancel(id)),
  'jobs.retry': call({ id: z.int() }, ({ id }, { workbench }) => workbench.jobs.retry(id).id),
  'jobs.saveRecipe': call({ steps: z.array(z.object(request)) }, async ({ steps }, { workbench, window }) => {
    const specs = await workbench.operations();
    return saveAs(window, 'recipe.json', (file) => `${JSON.stringify(recipeOf(steps, specs, file), null, 2)}\n`);
  }),
  'jobs.clear': call({}, (_, { workbench }) => workbench.jobs.hideFinished()),
  'jobs.sample': call({}, (_, { workbench }) => workbench.openSample()),
  'jobs.suggestOutputs': call(request, ({ operation, input }, { workbench }) =>
    workbench.suggestOutputs(operation, input),
  ),

  'desktop.pick': call(
    { pick: z.enum(['file', 'folder', 'new-file']), title: z.string(), many: z.boolean().default(false) },
    async ({ pick, title, many }, { window }) => {
      if (pick === 'new-file') return [(await dialog.showSaveDialog(window, { title })).filePath].filter(Boolean);
      const properties: Electron.OpenDialogOptions['properties'] =
        pick === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'];
      if (many) properties.push('multiSelections');
      return (await dialog.showOpenDialog(window, { title, properties })).filePaths;
    },
  ),
  'desktop.copy': call({ text: z.string() }, ({ text }) => clipboard.writeText(text)),
  'desktop.saveText': call({ name: z.string(), text: z.string() }, ({ name, text }, { window }) =>
    saveAs(window, name, () => text),
  ),
  'desktop.reveal': call({ path }, (args) => shell.showItemInFolder(args.path)),
  'desktop.theme': call({ theme }, (args, { workbench }) => {
    nativeTheme.themeSource = args.theme;
    workbench.catalog.saveSettings(args);
  }),
  'desktop.menu': call({ entries: z.array(menuEntry) }, ({ entries }, { window }) => setMenu(entries, window)),
};
