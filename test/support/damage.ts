// Plants faults in DBs.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeImageRecord, encodeImageRecord } from '../../core/data/images/record.ts';
import { ByteWriter } from '../../core/formats/bytes/byte-writer.ts';
import { readLz4Frame, writeLz4Frame } from '../../core/formats/bytes/lz4-frame.ts';
import { parsePythonJson, stringifyPythonJson } from '../../core/formats/json/python-json.ts';
import { readMsgpackAsJson, writeMsgpack } from '../../core/formats/python/python-msgpack.ts';
import { withLmdb } from '../../core/storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../core/storage/lmdb/lmdb-writer.ts';

export function entriesOf(folder) {
  return withLmdb(folder, (lmdb) => new Map(lmdb.entries().map((entry) => [String(entry.key), entry.value()])));
}

async function writeEntries(folder, entries) {
  const fresh = join(folder, 'fresh');
  mkdirSync(fresh, { recursive: true });
  await writeLmdb(fresh, (lmdb) => entries.forEach((value, key) => lmdb.put(key, value)));
  renameSync(join(fresh, 'data.mdb'), join(folder, 'data.mdb'));
  rmSync(fresh, { recursive: true });
}

/** `change` gives the new value, or undefined to delete the entry. */
export function editEntry(folder, key, change) {
  const entries = entriesOf(folder);
  const value = change(entries.get(key));
  if (value) entries.set(key, value);
  else entries.delete(key);
  return writeEntries(folder, entries);
}

export function editImage(folder, key, fields) {
  return editEntry(folder, key, (value) => {
    const record = { ...Object.fromEntries(decodeImageRecord(value)), ...fields };
    return encodeImageRecord(new Map(Object.entries(record).filter(([, array]) => array)), false);
  });
}

function textFrame(record) {
  const out = new ByteWriter();
  writeLz4Frame(out, () => writeMsgpack(out, parsePythonJson(JSON.stringify(record))));
  return out.take();
}

export function editText(folder, id, fields) {
  return editEntry(folder, id, (frame) => textFrame({ ...readMsgpackAsJson(readLz4Frame(frame)), ...fields }));
}

/** `change` gets the object as a map, in file order. */
export function editJson(path, change) {
  const value = parsePythonJson(readFileSync(path, 'utf8'));
  change(value);
  writeFileSync(path, stringifyPythonJson(value));
}

/** A text DB as another tool would write it, with `files` beside id2len.json and meta.json. */
async function writeForeignTextDb(folder, records, files = {}) {
  const entries = Object.entries(records);
  await writeEntries(folder, new Map(entries.map(([id, record]) => [id, textFrame(record)])));
  const all = {
    'id2len.json': Object.fromEntries(entries.map(([id, record]) => [id, record.input_ids.length])),
    'meta.json': {
      UNK: 100,
      CLS: 101,
      SEP: 102,
      MASK: 103,
      v_range: [106, 28996],
      toker: 'bert-base-cased',
      bert: 'bert-base-cased',
    },
    ...files,
  };
  for (const [name, value] of Object.entries(all)) writeFileSync(join(folder, name), JSON.stringify(value));
  return folder;
}

/** NLVR2 texts, one for each pair of image keys. */
export function writePairsDb(folder, pairs) {
  const record = (img_fname, index) => ({
    input_ids: new Array(2 + index).fill(200 + index),
    img_fname,
    target: index % 2,
  });
  const records = Object.fromEntries(pairs.map((pair, index) => [`dev-${index}`, record(pair, index)]));
  const txt2img = Object.fromEntries(pairs.map((pair, index) => [`dev-${index}`, pair]));
  return writeForeignTextDb(folder, records, { 'txt2img.json': txt2img });
}

/** Referring expressions as LightningDOT writes them: sentences 2n - 1 and 2n are ref n, on image n. */
export function writeReferringDb(folder) {
  const numbers = [1, 2, 3];
  const sentencesOf = (n) => [2 * n - 1, 2 * n];
  const records = numbers.flatMap((n) =>
    sentencesOf(n).map((id) => [id, { sent_id: id, ref_id: n, ann_id: 10 * n, image_id: n, input_ids: [200 + id] }]),
  );
  return writeForeignTextDb(folder, Object.fromEntries(records), {
    'refs.json': numbers.map((n) => ({
      ref_id: n,
      ann_id: 10 * n,
      image_id: n,
      sent_ids: sentencesOf(n),
      sentences: sentencesOf(n).map((sent_id) => ({ sent_id })),
    })),
    'annotations.json': numbers.map((n) => ({ id: 10 * n, image_id: n })),
    'categories.json': [{ id: 1 }],
    'images.json': numbers.map((n) => ({ id: n, ann_ids: [10 * n] })),
  });
}
