// A folder or zip of photos, each perhaps with a .txt and a .json of its name.
import { basename, dirname, join, posix } from 'node:path';
import { checkpoint } from '../../base/context.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { isZip } from '../../formats/archives/zip.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { photoType } from '../../formats/bytes/photo-type.ts';
import { decodeText } from '../../formats/text/decode.ts';
import { isNote, openFileTree, stemOf, type FileTree } from './file-tree.ts';
import type { Intake, SampleFormat } from './format.ts';
import { hasContent, requireTextSize, roleOf, sampleOfFiles, type SampleFile } from './sample-files.ts';
import { splitNamedBy, splitsNamedBy } from './splits.ts';

/** One folder's photos, each with the files that describe it. */
interface PhotoFolder {
  folder: string;
  photos: Map<string, string[]>;
}

export const photoFormat: SampleFormat = {
  title: 'Photos',
  obeys: ['idField', 'textField'],
  claim: (paths) => paths.filter((path) => isLonePhoto(path) || holdsPhotos(path)),
  async read(paths, intake) {
    const lone = Map.groupBy(paths.filter(isLonePhoto), dirname);
    const trees = [
      ...paths.filter((path) => !lone.get(dirname(path))?.includes(path)).map(openFileTree),
      ...Array.from(lone, ([folder, photos]) => treeOfPhotos(folder, photos)),
    ];
    // Two folders may each hold a 1.jpg.
    for (const tree of trees) await readTree(tree, trees.length > 1 ? `${basename(tree.path)}/` : '', intake);
  },
};

function isLonePhoto(path: string): boolean {
  return isFile(path) && isPhotoName(path);
}

export function holdsPhotos(path: string): boolean {
  if (!isFolder(path) && !isZip(readHead(path))) return false;
  const tree = openFileTree(path);
  for (const { folder, files } of tree.folders()) if (files.some((name) => isPhoto(tree, folder, name))) return true;
  return false;
}

/** Photos from the web often have no extension. */
export function isPhoto(tree: FileTree, folder: string, name: string): boolean {
  if (isPhotoName(name)) return true;
  if (tree.kind !== 'folder' || /\.[a-z][a-z\d]{1,7}$/i.test(name)) return false;
  const path = join(tree.path, folder, name);
  return Boolean(tree.locate(posix.join(folder, name)).size) && photoType(readHead(path)) !== undefined;
}

/** Photos that were named one by one, with what lies beside them. */
function treeOfPhotos(folder: string, paths: string[]): FileTree {
  const tree = openFileTree(folder);
  const photos = new Set(paths.map((path) => basename(path)));
  const stems = new Set([...photos].flatMap((name) => [name, stemOf(name)]));
  const [{ files }] = tree.folders();
  const wanted = files.filter((name) => (isPhotoName(name) ? photos.has(name) : stems.has(stemOf(name))));
  return { ...tree, folders: () => [{ folder: '', files: wanted }] };
}

async function readTree(tree: FileTree, idPrefix: string, intake: Intake): Promise<void> {
  const { context, sink, bad, flags } = intake;
  const folders: PhotoFolder[] = [];
  let total = 0;
  for (const { folder, files } of tree.folders()) {
    const photos = pairFiles(tree, folder, files, intake);
    if (photos.size > 0) folders.push({ folder, photos });
    context.progress({ stage: 'Listing photos', done: (total += photos.size), unit: 'photos' });
    await checkpoint(context);
    if (total > (intake.most ?? Infinity)) break;
  }
  const container = sink.container(tree.kind, tree.path);
  const fieldsOf = folderFields(folders.map(({ folder }) => folder));
  let done = 0;
  for (const [index, { folder, photos }] of folders.entries()) {
    for (const [photo, companions] of photos) {
      context.progress({ stage: 'Reading photos', done: done++, total, unit: 'photos' });
      await checkpoint(context);
      const name = posix.join(folder, photo);
      bad.attempt({ path: tree.path, key: name }, () => {
        const files = [photo, ...companions].map((file, place): SampleFile => {
          const path = posix.join(folder, file);
          const role = place === 0 ? 'photo' : roleOf(file);
          const member = {
            name: path,
            container,
            field: posix.extname(file).slice(1).toLowerCase(),
            ...tree.locate(path),
          };
          if (!hasContent(role)) return { role, member };
          requireTextSize(member.size ?? 0);
          // An editor ends the last line, which is no part of a caption.
          const content = decodeText(tree.read(path), context.encoding).replace(/\r\n?/g, '\n').replace(/\n+$/, '');
          return { role, member, content };
        });
        const sample = sampleOfFiles(idPrefix + name, files, flags);
        // img2dataset names each file by its key.
        if (flags.idField === undefined && sample.fields.get('key') === stemOf(photo)) sample.id = stemOf(photo);
        for (const [field, value] of fieldsOf(index)) if (!sample.fields.has(field)) sample.fields.set(field, value);
        sink.add(sample);
      });
    }
  }
}

/** `a.txt` and `a.jpg.txt` both describe `a.jpg`. Beside `a.jpg` and `a.png`, an `a.txt` describes neither. */
function pairFiles(tree: FileTree, folder: string, files: string[], { leftOut }: Intake): Map<string, string[]> {
  const photos = new Map<string, string[]>(
    files.filter((name) => isPhoto(tree, folder, name)).map((name) => [name, []]),
  );
  const byStem = Map.groupBy(photos.keys(), stemOf);
  for (const name of files) {
    if (photos.has(name) || isNote(name)) continue;
    const owners = photos.has(stemOf(name)) ? [stemOf(name)] : (byStem.get(stemOf(name)) ?? []);
    if (owners.length === 1) photos.get(owners[0])?.push(name);
    else
      leftOut.add(
        owners.length > 1 ? 'with the name of several photos' : 'with no photo of that name',
        posix.join(folder, name),
      );
  }
  return photos;
}

/** As in Hugging Face's imagefolder: the top folders may be splits, and the last ones labels if all are at one depth. */
function folderFields(folders: string[]): (index: number) => [string, string][] {
  const parts = folders.map((folder) => folder.split('/'));
  const shared =
    parts.length > 1 ? parts[0].findIndex((part, depth) => parts.some((other) => other[depth] !== part)) : 0;
  const splits = splitsNamedBy(parts.map((path) => path[shared] ?? ''));
  const labels = parts.map((path) => path[path.length - 1]);
  const areLabels =
    new Set(labels).size > 1 &&
    parts.every((path) => path.length === parts[0].length && path[0] !== '') &&
    !labels.every((label) => splitNamedBy(label) !== undefined || /^\d{5,}$/.test(label));
  return (index) => {
    const fields: [string, string][] = splits ? [['split', splits[index]]] : [];
    return areLabels ? [...fields, ['label', labels[index]]] : fields;
  };
}
