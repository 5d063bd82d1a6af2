import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { plainFields } from '../../../core/data/datasets/field-values.ts';
import { pyFloat } from '../../../core/formats/json/python-json.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { python } from '../../support/python.ts';
import { jsonLines, outline, sourceFolder, sourceZip } from '../../support/sample-sources.ts';

const noteOf = ({ out }, name) => withDataset(out, 'read', (dataset) => dataset.note(name));

test('Parquet as datasets, img2dataset and pyarrow write it', async (context) => {
  const folder = tempFolder();
  const [a, b] = python(context)(
    `
    import datasets as ds, io, os, pyarrow as pa, pyarrow.parquet as pq
    from PIL import Image
    os.chdir(args['folder'])
    def photo(colour, kind):
        out = io.BytesIO(); Image.new('RGB', (4, 4), colour).save(out, kind); return out.getvalue()
    a, b = photo('red', 'JPEG'), photo('blue', 'PNG')
    result = [a.decode('latin1'), b.decode('latin1')]
    features = ds.Features(image=ds.Image(), caption=ds.Value('string'), label=ds.ClassLabel(names=['cat', 'dog']),
        weight=ds.Value('float64'), digest=ds.Value('binary'))
    rows = ds.Dataset.from_dict(dict(image=[dict(bytes=a, path='a.jpg'), dict(bytes=b, path=None), None],
        caption=[' one ', None, 'three'], label=[1, 0, 1], weight=[1.0, 2.0, None], digest=[b'ab', b'\\xff', None]), features)
    os.makedirs('hub/data')
    rows.to_parquet('hub/data/train-00000-of-00001.parquet', batch_size=2)
    rows.select([1]).to_parquet('hub/data/test-00000-of-00001-ab12.parquet')
    open('hub/README.md', 'w').write('# A card')
    rows.save_to_disk('arrow')
    turns = [[{'from': 'human', 'value': '<image><image>' + 'Why? ' * 500}, {'from': 'gpt', 'value': 'So.'}]]
    ds.Dataset.from_dict(dict(id=[7], images=[[dict(bytes=b, path=None), dict(bytes=a, path=None)]], conversations=turns)
        ).cast_column('images', ds.List(ds.Image())).to_parquet('turns.parquet')
    os.makedirs('files'); open('files/a.jpg', 'wb').write(a)
    paths = [dict(bytes=None, path=os.path.abspath('files/a.jpg')), dict(bytes=b, path='b.png')]
    pq.write_table(pa.table(dict(picture=paths, text=['x', 'y'])), 'paths.parquet')
    os.makedirs('img2dataset')
    pq.write_table(pa.table(dict(key=['001', '000'], caption=['x', 'y'], url=['http://a.test/1', 'http://a.test/0'],
        status=['failed_to_download', 'success'], jpg=[None, a], npy=[None, b'\\x93' * 4000])), 'img2dataset/00000.parquet')
    open('img2dataset/00000_stats.json', 'w').write('{"count": 2}')`,
    { folder },
  );
  const hub = await created([join(folder, 'hub')]);
  expect(hub.samples.map(({ photos, texts }) => [photos, texts])).toEqual([
    [[b], []],
    [[a], [' one ']],
    [[b], []],
    [[], ['three']],
  ]);
  expect(hub.samples[1].fields).toEqual({
    caption: ' one ',
    label: 1,
    weight: pyFloat(1),
    digest: Buffer.from('ab'),
    split: 'train',
  });
  expect((await samplesOf(hub.out)).map(({ photos }) => photos[0]?.name)).toEqual([
    '0.png',
    'a.jpg',
    '2.png',
    undefined,
  ]);
  expect(await noteOf(hub, 'classLabels')).toEqual({ label: ['cat', 'dog'] });
  expect(hub.warnings).toEqual(['Found no photo in 1 row.']);
  expect((await created([join(folder, 'hub')], { split: 'test' })).result.count).toBe(1);
  expect((await failureOf(created([join(folder, 'hub')], { split: 'val' }))).message).toMatch(/no split "val"/);
  expect((await failureOf(created([join(folder, 'hub')], { textField: 'nope' }))).code).toBe('missing-field');
  expect(await runOperation('inspect', { path: join(folder, 'hub') })).toMatchObject({ kind: 'samples', count: 4 });

  expect((await failureOf(created([join(folder, 'hub')], { photos: folder }))).code).toBe('usage');

  const turns = await created([join(folder, 'turns.parquet')]);
  expect(turns.samples).toMatchObject([{ id: '7', photos: [b, a], texts: [expect.stringContaining('Why?'), 'So.'] }]);
  expect((await created([join(folder, 'paths.parquet')])).samples.map(({ photos }) => photos)).toEqual([[a], [b]]);
  expect((await created([join(folder, 'img2dataset')])).samples).toMatchObject([
    { id: '001', photos: [null], texts: ['x'], fields: { status: 'failed_to_download' } },
    { id: '000', photos: [a], extras: ['\x93'.repeat(4000)] },
  ]);
  for (const path of ['arrow', 'arrow/data-00000-of-00001.arrow']) {
    expect((await failureOf(created([join(folder, path)]))).message).toMatch(/Arrow data/);
  }

  const cut = join(folder, 'hub/data/test-00000-of-00001-ab12.parquet');
  truncateSync(cut, 100);
  for (const path of [cut, join(folder, 'hub')]) expect((await failureOf(created([path]))).code).toBe('truncated');
  expect((await created([join(folder, 'hub')], { skipBad: true })).result).toMatchObject({
    count: 3,
    skipped: [{ item: cut }],
  });
}, 120_000);

test('the real imagefolder and Parquet file have the rows that datasets gives', async (context) => {
  const folder = realData(context, 'hf-image-datasets');
  const [rows, embedded] = python(context)(
    `
    import datasets as ds
    load = lambda *given, **named: ds.load_dataset(*given, **named, cache_dir=args['cache'], split='train')
    rows = load('imagefolder', data_dir=args['folder'] + '/imagefolder').cast_column('image', ds.Image(decode=False))
    embedded = load('parquet', data_files=args['folder'] + '/image-bytes.parquet')
    result = [list(rows), [[[b.decode('latin1') for b in r['image_bytes']], [r['text']]] for r in embedded]]`,
    { folder, cache: tempFolder() },
  );
  const expected = rows.map(({ image, ...fields }) => ({
    photos: [readFileSync(image.path, 'latin1')],
    texts: [fields.text],
    fields,
  }));
  for (const path of [folder, join(folder, 'imagefolder')])
    expect((await created([path])).samples).toMatchObject(expected);
  const { samples } = await created([join(folder, 'image-bytes.parquet')]);
  expect(samples.map(({ photos, texts }) => [photos, texts])).toEqual(embedded);
}, 120_000);

const SPLIT_FOLDERS = {
  'train/metadata.jsonl': jsonLines([
    { file_name: 'x\\1.jpg', text: 'a' },
    { file_name: 'x/1.jpg', text: 'b' },
  ]),
  'train/x/1.jpg': true,
  'train/unlisted.jpg': true,
  'val/metadata.jsonl': jsonLines([
    { file_name: 'x/1.jpg', text: 'c' },
    { file_name: '../train/x/1.jpg', text: 'd' },
  ]),
  'val/x/1.jpg': true,
};

test.for([sourceFolder, sourceZip])(
  'an imagefolder has a sample for each row, and its paths stay in their folder',
  async (make) => {
    const made = await created([make(SPLIT_FOLDERS)]);
    expect(outline(made)).toEqual([
      'train/x/1.jpg | train/x/1.jpg | a',
      'train/x/1.jpg~2 | train/x/1.jpg | b',
      'val/x/1.jpg | val/x/1.jpg | c',
      '../train/x/1.jpg | missing | d',
    ]);
    expect(made.samples.map(({ fields }) => fields.split)).toEqual(['train', 'train', 'validation', 'validation']);
    expect(made.warnings.join()).toMatch(/leaves the photo folder/);
  },
);

test('several columns of photos, and doubt about the text', async () => {
  const metadata = 'input_file_name,edit_file_name,caption,text,code\na.jpg,b.jpg,x,y,007\n';
  const folder = sourceFolder({ 'metadata.csv': metadata, 'a.jpg': true, 'b.jpg': true });
  const made = await created([folder]);
  expect(made.samples).toMatchObject([{ photos: ['a.jpg', 'b.jpg'], texts: [], fields: { code: '007' } }]);
  expect(made.warnings.join()).toMatch(/choose with --text-field/);
  expect(outline(await created([folder], { textField: 'text', imageField: 'edit_file_name' }))).toEqual([
    'b.jpg | b.jpg | y',
  ]);
});

test.for(['parquet', 'imagefolder', 'webdataset'])('an export as %s is read back as it was', async (format) => {
  const source = sourceFolder({
    'a.json': {
      images: [
        { id: 1, file_name: '1.jpg', text: 'own', odd: [1] },
        { id: 2, file_name: '2.jpg', text: '', odd: 'x' },
      ],
      annotations: [{ id: 5, image_id: 1, caption: 'a dog', bbox: [1, 2, 3, 4.5], category_id: 1 }],
      categories: [{ id: 1, name: 'dog' }],
    },
    '1.jpg': true,
    '2.jpg': true,
  });
  const first = await created([source]);
  const out = join(tempFolder(), 'export');
  await runOperation('dataset export', { dataset: first.out, format, out });
  const second = await created([out]);
  expect(outline(second)).toEqual(['1 | 1.jpg | a dog', '2 | 2.jpg']);
  const parts = async (made) =>
    (await samplesOf(made.out)).map(({ texts, boxes, fields }) => [texts, boxes, plainFields(fields)]);
  expect(await parts(second)).toEqual(await parts(first));
  expect(second.warnings).toEqual([]);
  expect(await runOperation('inspect', { path: out })).toMatchObject({ kind: 'samples', count: 2 });
});

test('inspect keeps the kind of a Parquet file with photos and texts, and describes its samples too', async (context) => {
  const path = realData(context, 'hf-image-datasets/image-bytes.parquet');
  const found = await runOperation('inspect', { path });
  expect(found).toMatchObject({ kind: 'annotations', samples: { count: 3, photoCount: 3, textCount: 3 } });
  expect(found.facts).toContainEqual(['Holds', '3 photos, 3 texts']);
});
