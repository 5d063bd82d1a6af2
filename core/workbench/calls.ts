// What a window may ask of the workbench. Whoever shows the window carries these calls, and may add calls of its own.
import { hostname } from 'node:os';
import * as z from 'zod';
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../base/errors.ts';
import { sourceChoice } from '../operations/source-choice.ts';
import { idListText } from '../storage/id-list-text.ts';
import { PHOTO_SIZES } from '../tools/browsing/photo-shape.ts';
import { call, request, type Call } from './call.ts';
import { FILE_CALLS } from './file-calls.ts';
import { LONGEST_TAG } from './model.ts';

/** A thrown error would lose its code and place on the way, so it travels as data. */
export type CallReply<Value> = { value: Value } | { error: ErrorData };

export async function answer<Host>(
  calls: Record<string, Call<z.ZodRawShape, unknown, Host>>,
  name: unknown,
  args: unknown,
  host: Host,
): Promise<CallReply<unknown>> {
  try {
    if (typeof name !== 'string' || !Object.hasOwn(calls, name)) throw new BoxwoodError('usage', 'Unknown call');
    const parsed = calls[name].schema.safeParse(args);
    if (!parsed.success) throw new BoxwoodError('usage', `${name}: ${z.prettifyError(parsed.error)}`);
    return { value: await calls[name].handle(parsed.data, host) };
  } catch (error) {
    return { error: toBoxwoodError(error).toData() };
  }
}

const path = z.string().min(1);
const ids = z.array(z.string());
const ticket = z.string();
const size = z.literal(PHOTO_SIZES);

export const WORKBENCH_CALLS = {
  start: call({}, async (_, { workbench, startPaths }) => ({
    operations: await workbench.operations(),
    items: workbench.catalog.items(),
    jobs: workbench.jobs.list(),
    notice: workbench.catalog.notice,
    settings: workbench.catalog.settings(),
    sampleFolder: workbench.sampleFolder,
    host: hostname(),
    paths: startPaths.splice(0),
  })),

  query: call({ ticket, ...request }, (args, { workbench }) =>
    workbench.query(args.ticket, args.operation, args.input),
  ),
  'query.cancel': call({ ticket }, (args, { workbench }) => workbench.cancelQuery(args.ticket)),

  'photo.sample': call(
    { ticket, path, id: z.string(), photo: z.int(), size },
    ({ ticket, ...address }, { workbench }) => workbench.samplePhoto(ticket, address),
  ),
  'photo.file': call({ ticket, path, size }, (args, { workbench }) =>
    workbench.photoFile(args.ticket, args.path, args.size),
  ),

  'catalog.open': call({ paths: z.array(path) }, ({ paths }, { workbench }) => workbench.open(paths)),
  'catalog.openSource': call({ path }, (args, { workbench }) =>
    workbench.sources.open({ sources: [args.path], needsPhotos: false }),
  ),
  'catalog.read': call({ choice: sourceChoice, path: path.optional() }, (args, { workbench }) =>
    workbench.sources.read(args.choice, args.path),
  ),
  'catalog.preview': call(
    { path },
    async (args, { workbench }) => (await workbench.sources.preview({ sources: [args.path] })).preview,
  ),
  'catalog.remove': call({ paths: z.array(path) }, ({ paths }, { workbench }) =>
    paths.forEach((each) => workbench.remove(each)),
  ),
  'catalog.restore': call({ paths: z.array(path) }, ({ paths }, { workbench }) => workbench.restore(paths)),
  'catalog.refresh': call({ path }, (args, { workbench }) => workbench.refresh(args.path)),
  'catalog.missing': call({}, (_, { workbench }) => workbench.missing()),
  'catalog.locate': call({ path, chosen: path }, (args, { workbench }) => workbench.locate(args.path, args.chosen)),
  'catalog.attachPhotos': call({ path, folder: path }, (args, { workbench }) =>
    workbench.attachPhotos(args.path, args.folder),
  ),

  ...FILE_CALLS,

  'settings.list': call({}, (_, { workbench }) => workbench.catalog.settings()),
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

  'jobs.result': call({ id: z.int() }, ({ id }, { workbench }) => workbench.files.result(id)),
  'jobs.submit': call(request, ({ operation, input }, { workbench }) => workbench.jobs.submit(operation, input).job.id),
  'jobs.cancel': call({ id: z.int() }, ({ id }, { workbench }) => workbench.jobs.cancel(id)),
  'jobs.retry': call({ id: z.int() }, ({ id }, { workbench }) => workbench.jobs.retry(id).id),
  'jobs.clear': call({}, (_, { workbench }) => workbench.jobs.hideFinished()),
  'jobs.sample': call({}, (_, { workbench }) => workbench.openSample()),
  'jobs.suggestOutputs': call(request, ({ operation, input }, { workbench }) =>
    workbench.suggestOutputs(operation, input),
  ),
};
