// Sources of photos, a dataset's own file, and filters.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { BoxwoodError } from '../../../core/base/errors.ts';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { photoFormat } from '../../../core/formats/photos/photo-header.ts';
import { sharp } from '../../../core/formats/photos/sharp.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { newLargePhotoLock } from '../../../core/tools/scanning/decode.ts';
import { examine } from '../../../core/tools/scanning/examine.ts';
import { makeDataset } from '../../support/datasets.ts';
import { matrixOf, writeNpy } from '../../support/vectors.ts';
import { blotches, writeFiles } from '../../support/photos.ts';
import { damagedFiles } from '../target.ts';
import { inspect, samplesOf, scratchOutput, typed } from './samples.ts';

const FILES = Object.entries({
  'a.jpg': 'photo',
  'a.txt': 'a dog',
  'a.json': '{"width": 3, "labels": ["é", 1.0]}',
  [`${'long/'.repeat(30)}é.v1.png`]: 'photo',
});
const WHERE = "width / 2 BETWEEN 1 AND 3 AND (has_words('dog*') OR has_tag('x')) AND text NOT LIKE '%''s'";

async function smallDataset(folder) {
  const box = { label: 'dog', x: 0, y: 0, width: 1, height: 1, photo: 0 };
  const sample = {
    texts: ['a dog'],
    photos: [{ name: 'a.jpg' }],
    boxes: [box],
    tags: ['x'],
    fields: { width: 3, list: [1] },
  };
  return makeDataset([sample, sample], { out: join(folder, 'dataset') });
}

export const datasetTargets = {
  'photo-archives': damagedFiles(async (folder) => {
    const archive = pack();
    for (const [name, content] of FILES) archive.entry({ name }, content);
    archive.finalize();
    const tar = await buffer(archive);
    const zip = encodeZip(
      FILES.map(([name, content]) => [name, Buffer.from(content)]),
      true,
    );
    const reads = [inspect, (path) => runOperation('dataset create', { sources: [path], ...scratchOutput(folder) })];
    return [
      ...samplesOf({ 'a.tar': tar, 'a.zip': zip }, { reads }),
      { name: 'b.tar', content: tar, wrap: gzipSync, reads },
    ];
  }),

  dataset: damagedFiles(async (folder) => {
    const dataset = await smallDataset(folder);
    const reads = [() => inspect(dataset), () => runOperation('dataset list', { dataset, where: WHERE })];
    return ['dataset/dataset.sqlite', 'dataset/boxwood.json'].map((name) => ({ name, reads }));
  }),

  'dataset-export': damagedFiles(async (folder) => {
    const [photos, dataset, shards] = ['photos', 'dataset', 'shards'].map((name) => join(folder, name));
    mkdirSync(photos);
    for (const [name, content] of FILES.slice(0, 3)) writeFileSync(join(photos, name), content);
    for (const name of ['b.png', 'b.txt']) writeFileSync(join(photos, name), 'other');
    await runOperation('dataset create', { sources: [photos], out: dataset });
    await runOperation('dataset export', { dataset, format: 'webdataset', out: shards });
    const exports = ['webdataset', 'parquet', 'imagefolder', 'conversations'].map((format) => () => {
      const out = join(folder, 'export');
      return runOperation('dataset export', { dataset, format, fractions: [50, 50], skipBad: true, out, force: true });
    });
    const curating = [
      () => runOperation('check', { paths: [dataset] }),
      () => runOperation('subset', { source: dataset, count: 1, out: join(folder, 'subset'), force: true }),
      () => runOperation('split', { source: dataset, parts: 2, out: join(folder, 'split'), force: true }),
      () => runOperation('export', { paths: [dataset], out: join(folder, 'package.tar'), force: true }),
    ];
    const readBack = () => runOperation('dataset create', { sources: [shards], ...scratchOutput(folder) });
    return [
      { name: 'dataset/dataset.sqlite', reads: [...exports, ...curating] },
      { name: 'shards/train-000000.tar', reads: [readBack] },
    ];
  }),

  attachments: damagedFiles(async (folder) => {
    const [dataset, vectors, texts, index] = ['dataset', 'vectors.npy', 'texts.npy', 'index'].map((name) =>
      join(folder, name),
    );
    await smallDataset(folder);
    for (const path of [vectors, texts])
      writeNpy(
        path,
        matrixOf([
          [1, 0],
          [0, 1],
        ]),
      );
    await runOperation('dataset attach', { dataset, paths: [vectors], of: 'photos' });
    await runOperation('index build', { sources: [dataset], where: 'width = 3', out: index });
    const reads = [
      () => inspect(dataset),
      () => runOperation('index search', { index, queries: vectors }),
      () => runOperation('dataset score', { dataset, textVectors: texts, imageVectors: vectors }),
      () => runOperation('retrieval duplicates', { source: vectors }),
    ];
    return ['dataset/dataset.sqlite', 'index/boxwood.json', '.vectors.npy.datasets'].map((name) => ({ name, reads }));
  }),

  photos: damagedFiles(() => {
    async function parse(bytes) {
      const { problem, format, hash } = await examine(bytes, photoFormat(bytes), newLargePhotoLock());
      if (problem) throw new BoxwoodError('corrupt', problem);
      // Whatever the shortcut for plain JPEGs passes, the real decoder must read.
      if (format === 'jpeg' && hash) await sharp(bytes, { failOn: 'error' }).raw().toBuffer();
    }
    const sampleOf = async (format, side) => {
      const content = await blotches(1, 9, 9).resize(side).toFormat(format).toBuffer();
      return { name: `${side}.${format}`, content, parse };
    };
    const small = ['jpeg', 'png', 'webp', 'gif', 'tiff', 'avif'].map((format) => sampleOf(format, 9));
    return Promise.all([...small, ...[160, 161, 170].map((side) => sampleOf('jpeg', side))]);
  }),

  scan: damagedFiles(async (folder) => {
    const [photos, dataset] = [join(folder, 'photos'), join(folder, 'dataset')];
    const photo = (quality) => blotches(1, 24, 18).jpeg({ quality }).toBuffer();
    await writeFiles(photos, { 'a.jpg': photo(90), 'b.jpg': photo(60), 'a.txt': 'a dog' });
    await runOperation('dataset create', { sources: [photos], out: dataset });
    const reads = [() => runOperation('dataset scan', { dataset, threads: 1 })];
    await reads[0]();
    return ['dataset/dataset.sqlite', 'dataset/.scan/photos-1.sqlite'].map((name) => ({ name, reads }));
  }),

  filter: damagedFiles(async (folder) => {
    const dataset = await smallDataset(folder);
    return [
      {
        name: 'filter',
        content: WHERE,
        parse: (bytes) => runOperation('dataset list', { dataset, where: typed(bytes) }),
      },
    ];
  }),
};
