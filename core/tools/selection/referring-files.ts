// The loader of referring expressions follows refs.json, so a selection of them needs its own four lists.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { readJsonFile } from '../../formats/json/json-file.ts';
import { stringifyPythonJson, type PyDict, type PyValue } from '../../formats/json/python-json.ts';
import { REFERRING_FILES } from '../checking/check-texts.ts';

export interface ReferringPart {
  folder: string;
  sentenceIds: Set<string>;
}

export function writeReferringFiles(out: string, parts: ReferringPart[]): void {
  const [refsFile, annotationsFile, categoriesFile, imagesFile] = REFERRING_FILES;
  const refs = new Map<PyValue | undefined, PyDict>();
  for (const { folder, sentenceIds } of parts) {
    for (const ref of readList(folder, refsFile)) addSentences(refs, ref, sentenceIds);
  }
  const usedImages = new Set(Array.from(refs.values(), (ref) => ref.get('image_id')));
  const distinct = (name: string): PyDict[] => [
    ...new Map(parts.flatMap(({ folder }) => readList(folder, name)).map((item) => [item.get('id'), item])).values(),
  ];
  const lists = {
    [refsFile]: [...refs.values()],
    [annotationsFile]: distinct(annotationsFile).filter((item) => usedImages.has(item.get('image_id'))),
    [categoriesFile]: distinct(categoriesFile),
    [imagesFile]: distinct(imagesFile).filter((item) => usedImages.has(item.get('id'))),
  };
  for (const [name, list] of Object.entries(lists)) writeFileSync(join(out, name), stringifyPythonJson(list));
}

/** One ref's sentences may come from several parts. */
function addSentences(refs: Map<PyValue | undefined, PyDict>, ref: PyDict, wanted: Set<string>): void {
  const earlier = refs.get(ref.get('ref_id'));
  const listOf = (dict: PyDict | undefined, name: string): PyValue[] => [dict?.get(name) ?? []].flat();
  const isWanted = (item: PyValue): boolean => wanted.has(String(item instanceof Map ? item.get('sent_id') : item));
  if (!listOf(ref, 'sent_ids').some(isWanted)) return;
  if (earlier && earlier.get('ann_id') !== ref.get('ann_id')) {
    const reason = `two DBs give ref ${String(ref.get('ref_id'))} different boxes, so they cannot be merged`;
    throw new BoxwoodError('duplicate-key', reason);
  }
  for (const name of ['sent_ids', 'sentences'].filter((name) => ref.has(name))) {
    ref.set(name, [...listOf(earlier, name), ...listOf(ref, name).filter(isWanted)]);
  }
  refs.set(ref.get('ref_id'), ref);
}

function readList(folder: string, name: string): PyDict[] {
  const path = join(folder, name);
  const list = readJsonFile(path);
  if (Array.isArray(list) && list.every((item) => item instanceof Map)) return list;
  throw new BoxwoodError('corrupt', 'this must be a JSON list of objects', { path });
}
