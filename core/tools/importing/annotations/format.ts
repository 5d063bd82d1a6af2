// Photos with any annotations that `text build` reads.
import { basename, dirname, relative } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFolder } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { NOTES } from '../../../data/text/describe-annotations.ts';
import { ANNOTATIONS_NOTE, type AnnotationsNote } from '../../../data/text/sources/dataset.ts';
import { listWith } from '../../../data/text/sources/items.ts';
import { refCoco } from '../../../data/text/sources/refcoco.ts';
import { isTextDb } from '../../../data/text/text-db.ts';
import { vqa } from '../../../data/text/sources/vqa.ts';
import { ROW_NUMBER } from '../../../data/text/tasks.ts';
import { familyOf } from '../../../storage/shard-names.ts';
import type { Intake, SampleFormat, SourceFlags } from '../format.ts';
import { NAMES_TRIED, nearbyFolders } from '../naming/nearby-folders.ts';
import { isNamed, type PhotoName } from '../naming/photo-name.ts';
import { withSplits } from '../tables/layout.ts';
import { draftsOf, quietly, readTables } from '../tables/read-tables.ts';
import { accountForRest, ifReadable, listFolder, splitsOfFiles, tablesAt } from '../tables/source-files.ts';
import { firstCocoPhotos, readCoco } from './coco.ts';
import { readExamples } from './examples.ts';
import { recognizeAnnotations, type Annotations } from './files.ts';

export const annotationFormat: SampleFormat = {
  title: 'Annotations',
  obeys: ['photos', 'task', 'idField', 'textField', 'imageField', 'targetField', 'perImage', 'split'],
  namesPhotos: true,
  async claim(paths, flags, context) {
    const claimed: string[] = [];
    const hasFiles = paths.some((path) => !isFolder(path) && tablesAt(path, flags).length > 0);
    const warnOfDamage = ({ code, message }: BoxwoodError): void => {
      if (['bad-json', 'truncated', 'corrupt', 'ambiguous'].includes(code))
        context.warn(`A table is not read. ${message}`);
    };
    for (const path of paths) {
      const hasPhotos = isFolder(path) && listFolder(path, flags).photoCount > 0;
      // Beside a file of annotations, a folder with photos is that file's.
      if (isFolder(path) ? hasFiles && hasPhotos : isSideFile(path)) continue;
      const found = await annotationsAt(path, flags, { ...context, warn() {} }, hasPhotos ? warnOfDamage : undefined);
      // Were a folder with several sets passed on, its photos would be taken without their texts.
      if (found.length > 0 && (hasPhotos || isOneSet(found))) claimed.push(path);
    }
    return claimed;
  },
  async read(paths, intake) {
    const files: Annotations[] = [];
    for (const path of paths) {
      const found = await annotationsAt(path, intake.flags, intake.context);
      if (isFolder(path)) requireOneSet(path, found);
      files.push(...found);
    }
    await accountForRest(
      paths,
      files.map(({ path }) => path),
      intake,
      () => readAnnotations(files, intake),
    );
  },
};

/** Throws what keeps a file, or the tables of a folder, from being read. */
export async function explainRefusal(path: string, flags: SourceFlags, context: Context): Promise<void> {
  const tables = tablesAt(path, flags);
  if (tables.length === 1) await recognizeAnnotations(tables[0], flags, context);
  else if (isFolder(path)) requireOneSet(path, await annotationsAt(path, flags, context));
}

/** Prose can pass for captions, and so can a text DB's lists. */
function isSideFile(path: string): boolean {
  return (NOTES.test(basename(path)) && /^[A-Z]+(\.|$)/.test(basename(path))) || isTextDb(dirname(path));
}

async function readAnnotations(files: Annotations[], intake: Intake): Promise<void> {
  // RefCOCO's boxes are in a file of COCO's.
  const hasRefs = files.some(({ format, mapping }) => format === refCoco && mapping);
  const readerOf = ({ reader, format }: Annotations): Annotations['reader'] =>
    hasRefs && format === refCoco ? 'examples' : reader;
  const coco = files.filter((file) => readerOf(file) === 'coco');
  const prefixes = coco.length > 0 ? await readCoco(coco, intake) : [];
  const layouts = files.flatMap(({ layout }) => layout ?? []);
  if (layouts.length > 0) await readTables(withSplits(layouts), intake, { areAnnotations: true });
  prefixes.push(...layouts.map(({ prefix }) => prefix));
  const examples = files.filter((file) => readerOf(file) === 'examples');
  for (const alike of Map.groupBy(examples, ({ format }) => format).values())
    prefixes.push(...(await readExamples(alike, intake)));
  intake.sink.note(ANNOTATIONS_NOTE, noteOf(files, prefixes));
}

/** Only what holds for all of the files. */
function noteOf(files: Annotations[], prefixes: string[]): AnnotationsNote {
  const only = <Value>(values: Value[]): Value | undefined => (new Set(values).size === 1 ? values[0] : undefined);
  const task = only(files.filter(({ mapping }) => mapping).map(({ format }) => format.task));
  return {
    // A dataset's referring expressions can only be captions.
    task: task === 're' ? undefined : task,
    imagePrefix: only(prefixes),
    hasCocoIds: files.every(({ reader, format }) => reader === 'coco' || format === vqa),
    idsNumberPhotos: files.every(
      ({ layout }) => layout?.urlColumn && [undefined, ROW_NUMBER, ...layout.photoColumns].includes(layout.mapping.id),
    ),
  };
}

/** In a folder with photos, only tables that name some of them count. The others are strays. */
async function annotationsAt(
  path: string,
  flags: SourceFlags,
  context: Context,
  onFault?: (fault: BoxwoodError) => void,
): Promise<Annotations[]> {
  const listing = isFolder(path) ? listFolder(path, flags) : undefined;
  if (listing?.hasCaptionFiles) return [];
  const found: Annotations[] = [];
  for (const table of tablesAt(path, flags)) {
    const file = await ifReadable(async () => {
      const one = await recognizeAnnotations(table, flags, context);
      if (!listing || one.reader === 'examples') return one;
      // Lines of prose are notes, whatever their name.
      if (one.layout?.table.container === 'plain-text' && one.layout.table.columns.length === 1) return undefined;
      if (listing.photoCount === 0 || flags.photos) return one;
      return nearbyFolders(table, await firstPhotos(one, flags, context)).length > 0 ? one : undefined;
    }, onFault);
    if (file) found.push(file);
  }
  // Answers alone are no samples.
  if (listing && found.every(({ reader, mapping }) => reader === 'examples' && !mapping)) return [];
  // COCO's keypoints repeat the boxes of its instances.
  const hasKeypoints = (file: Annotations): boolean => Boolean(listWith(file, 'annotations', 'keypoints'));
  const hasInstances = found.some((file) => file.title === 'COCO objects' && !hasKeypoints(file));
  return found.filter((file) => !hasInstances || !hasKeypoints(file));
}

async function firstPhotos(file: Annotations, flags: SourceFlags, context: Context): Promise<PhotoName[]> {
  if (!file.layout) return firstCocoPhotos(file, context);
  const names: PhotoName[] = [];
  for await (const { photos } of draftsOf([file.layout], quietly({ flags, context }), {})) {
    if (names.push(...photos.filter(isNamed)) >= NAMES_TRIED) break;
  }
  return names;
}

/** Files go together if they are splits, shards, or parts of one layout, such as questions and their answers. */
function isOneSet(files: Annotations[]): boolean {
  const splits = splitsOfFiles(files.map(({ path }) => path));
  const titles = files.map(({ title }, index) => `${title} ${splits[index] ?? ''}`);
  const areShards = new Set(files.map(({ path }) => familyOf(path))).size === 1;
  const isOneLayout = new Set(files.map(({ reader, format }) => (format === refCoco ? 'coco' : reader))).size === 1;
  return areShards || (isOneLayout && new Set(titles).size === files.length);
}

function requireOneSet(folder: string, files: Annotations[]): void {
  if (files.length === 0 || isOneSet(files)) return;
  const names = someOf(
    files.map(({ path }) => relative(folder, path)),
    12,
  );
  throw new BoxwoodError(
    'ambiguous',
    `this folder holds several sets of annotations; name the files to use: ${names}`,
    { path: folder },
  );
}
