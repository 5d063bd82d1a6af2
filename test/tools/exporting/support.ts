import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { silentContext } from '../../../core/base/context.ts';
import { parsePythonJson } from '../../../core/formats/json/python-json.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { makeDataset } from '../../support/datasets.ts';
import { tempFolder } from '../../support/files.ts';

export const FORMATS = ['webdataset', 'parquet', 'imagefolder', 'conversations'];

/** A different one for each number. */
export function picture(number, type = 'jpeg') {
  const create = { width: 8 + number, height: 8, channels: 3, background: { r: number % 256, g: 90, b: 30 } };
  return sharp({ create }).toFormat(type).toBuffer();
}

/** As `read_export.py` gives bytes. */
export const digest = (bytes) => ({ $bytes: createHash('sha256').update(bytes).digest('hex') });
export const json = (text) => parsePythonJson(text);

/** A dataset whose `photos` and `extras` are names among `files`. */
export async function datasetOf(files, samples, notes = {}) {
  const photos = tempFolder();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(photos, name)), { recursive: true });
    writeFileSync(join(photos, name), bytes);
  }
  const dataset = await makeDataset((writer) => {
    const container = writer.container('folder', photos);
    for (const [name, value] of Object.entries(notes)) writer.note(name, value);
    const members = (names = []) => names.map((name) => ({ name, container, size: files[name]?.length }));
    return samples.map((sample) => ({ ...sample, photos: members(sample.photos), extras: members(sample.extras) }));
  });
  return { dataset, photos };
}

/** Sample `n` has the id `sN`, the photo `N.jpg`, a text, and the field `n`. */
export async function numberedDataset(count, more = (_n) => ({})) {
  const numbers = Array.from({ length: count }, (_, n) => n);
  const files = Object.fromEntries(await Promise.all(numbers.map(async (n) => [`${n}.jpg`, await picture(n)])));
  const samples = numbers.map((n) => ({
    id: `s${n}`,
    photos: [`${n}.jpg`],
    texts: [`text ${n}`],
    fields: { n },
    ...more(n),
  }));
  return { ...(await datasetOf(files, samples)), files };
}

export async function exported(dataset, format, flags = {}) {
  const { out = join(tempFolder(), 'export') } = flags;
  const warnings = [];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const result = await runOperation('dataset export', { dataset, format, out, ...flags }, context);
  return { out, result, warnings };
}

/** Reads several exports in one run of Python. Each is `[folder]`, or `[builder, options]` to go without the card. */
export function readWithDatasets(run, loads) {
  const code = `
    from read_export import with_datasets
    result = [with_datasets(load[0], args["cache"], **(load[1] if len(load) > 1 else {})) for load in args["loads"]]`;
  return run(code, { loads, cache: tempFolder() });
}

export function readWithWebdataset(run, folder) {
  return run('from read_export import with_webdataset\nresult = with_webdataset(args["folder"])', { folder });
}

const box = { label: 'cat', x: 1, y: 2.5, width: 3, height: 4, photo: 0 };

/** Ids, types and fields that have each tripped some reader. */
export async function awkwardDataset() {
  const files = {
    'COCO_val2014_1.jpg': await picture(1),
    'a/b.c.png': await picture(2, 'png'),
    'is a png.jpg': await picture(3, 'png'),
    'é.webp': await picture(4, 'webp'),
    '5.jpeg': await picture(5),
    '6.jpg': await picture(6),
  };
  const ids = ['000123', 'a/b.c', 'a_b_c', '__é__', 'x'.repeat(300), 'a.b/c'];
  const columns = {
    late: [null, null, null, null, null, 'here'],
    ratio: [1, 2, 3, 4, 5, 0.1234567890123],
    code: ['000123', '1e5', 'null', '', 'true', '7'],
    mixed: [1, 'one', json('[1]'), true, null, json('{"a": 1}')],
    frail: ['000123', 123, null, null, null, 0.5],
    hash: [2n ** 62n + 1n, 1, 2, 3, 4, 5],
    size: ['{"w": 1, "of": [1, 2.5]}', 'null', '{"of": [], "w": 2}', 'null', 'null', 'null'].map(json),
    exif: ['{}', '{"Make": "x"}', '{"Flash": 1}', 'null', 'null', 'null'].map(json),
    label: [0, 1, -1, null, 1, 0],
    flag: [true, false, null, true, true, true],
    never: [null, null, null, null, null, null],
    day: ['2020-01-02', null, null, null, null, null],
    text: ['own', 'b', 'c', 'd', 'e', 'f'],
    text_: [1, 2, 3, 4, 5, 6],
    image: ['own.jpg', 'b', 'c', 'd', 'e', 'f'],
    file_name: ['../own.jpg', 'b', 'c', 'd', 'e', 'f'],
    tags: ['a,b', null, null, null, null, null],
    'no: "---\n\u0085': [1, 1, 1, 1, 1, 1],
  };
  const texts = [
    ['first\nline é 😀 "q"', { text: 'second', id: '77', fields: json('{"answers": ["yes"]}') }],
    [''],
    [],
    ['000123'],
    [' padded '],
    ['null'],
  ];
  const samples = Object.keys(files).map((name, row) => ({
    id: ids[row],
    photos: [name],
    texts: texts[row],
    boxes: row === 1 ? [{ ...box, fields: json('{"iscrowd": 0}') }, box] : [],
    tags: row === 5 ? ['good', 'é'] : [],
    fields: Object.fromEntries(Object.entries(columns).map(([column, values]) => [column, values[row]])),
  }));
  return { ...(await datasetOf(files, samples, { classLabels: { label: ['no', '1'] } })), files, ids };
}

/** With one photo, two, and none. */
export async function conversationDataset(notes = {}, [user, model] = ['human', 'gpt']) {
  const files = { 'coco/1.jpg': await picture(1), 'gqa/1.jpg': await picture(2, 'png') };
  const turns = (question) => [
    { role: user, text: question },
    { role: model, text: 'Yes.' },
  ];
  const samples = [
    { id: 'a', photos: ['coco/1.jpg'], texts: turns('<image>\nOne?') },
    { id: 'a', photos: ['coco/1.jpg', 'gqa/1.jpg'], texts: turns('<image><image>Two?') },
    { id: '007', texts: turns('None?'), fields: { model: 'vicuna' } },
  ];
  return { ...(await datasetOf(files, samples, notes)), files };
}
