// The sources of image DBs.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeTar } from '../../../core/formats/archives/tar-writer.ts';
import { encodeZip } from '../../../core/formats/archives/zip.ts';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { featureArrays } from '../../support/features.ts';
import { damagedFiles } from '../target.ts';
import { zipMember } from './arrays.ts';
import { inspect, json, lines, samplesOf, scratchOutput } from './samples.ts';

const NAME = 'coco_train2014_000000000001.npz';
const npz = () => encodeNpz(Object.entries(featureArrays({ rows: 3, dim: 4, confident: 2 })), false);
const base64 = (values) => Buffer.from(values.buffer).toString('base64');
const floats = (count) => base64(Float32Array.from({ length: count }, (_, index) => (index + 1) / count));
const [BOXES, CLASSES] = [base64(Float32Array.of(1, 2, 30, 40, 5, 6, 70, 80)), base64(BigInt64Array.of(7n, 9n))];
const WITH_BOX = [1, 2, 3, 4, 0.1, 0.1, 0.5, 0.5, 0.4, 0.4];
const table = (...cells) => lines([1, 2].map((id) => [`COCO_val2014_00000000000${id}`, ...cells].join('\t')));

const readsIn = (folder) => [
  (path) => runOperation('images build', { sources: [path], keepAll: true, threads: 1, ...scratchOutput(folder) }),
  inspect,
];

export const featureTargets = {
  'feature-tsv': damagedFiles((folder) => {
    const objects = [{ rect: [1, 2, 30, 40], class: 'dog', conf: 0.5, feature: floats(8) }];
    const contents = {
      'butd/a.tsv': table(640, 480, 2, BOXES, floats(16)),
      'lxmert/a.tsv': table(480, 640, CLASSES, floats(2), CLASSES, floats(2), 2, BOXES, floats(16)),
      'oscar/a.tsv': table(json({ num_boxes: 2, features: base64(Float32Array.from([...WITH_BOX, ...WITH_BOX])) })),
      'objects/a.tsv': table(json({ objects, image_w: 640, image_h: 480 })),
    };
    return samplesOf(contents, { reads: readsIn(folder) });
  }),

  'feature-files': damagedFiles(async (folder) => {
    const [reads, tarPath] = [readsIn(folder), join(folder, 'a.tar')];
    await writeTar(
      (bytes) => appendFileSync(tarPath, bytes),
      (add) => add(NAME, npz().length, [npz()]),
    );
    const tar = readFileSync(tarPath).subarray(0, -1024);
    const contents = { 'a.tar': tar, 'a.tar.gz': gzipSync(tar), 'a.zip': encodeZip([[NAME, npz()]], true) };
    return [
      ...samplesOf(contents, { reads }),
      ...[0, 1, 2].map((index) => ({ name: `${index}/${NAME}`, ...zipMember(npz(), index), reads })),
    ];
  }),
};
