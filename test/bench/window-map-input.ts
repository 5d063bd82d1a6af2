// Writes the map benchmark's input: node window-map-input.ts FOLDER COUNT DIM. Captions and vectors on 400 topics in 20 families.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { Random } from '../../core/base/random.ts';
import { writeDataset } from '../../core/data/datasets/write-dataset.ts';
import { runOperation } from '../../core/operations/run.ts';

const [folder, count, dim] = [process.argv[2], ...process.argv.slice(3).map(Number)];
const FAMILIES =
  'dog cat horse bird boat train pizza cake beach forest street kitchen guitar tennis snow bridge market garden clock desert'.split(
    ' ',
  );
const KINDS =
  'red blue green tiny huge old new wet dry dark bright busy quiet round narrow wooden golden distant painted broken'.split(
    ' ',
  );
const ROWS_AT_ONCE = 10_000;

const random = new Random(1);
const normals = (length) => Float32Array.from({ length }, () => random.normal());
const topics = Uint16Array.from({ length: count }, () => random.below(400));
const [families, centres, noise] = [normals(20 * dim), normals(400 * dim), normals(1 << 20)];

const [dataset, vectors] = [join(folder, 'dataset'), join(folder, 'vectors.fbin')];
await writeDataset({ out: dataset, force: false, sources: [] }, silentContext(), (writer) => {
  topics.forEach((topic, row) => {
    const text = `A ${KINDS[Math.floor(topic / 20)]} ${FAMILIES[topic % 20]}, number ${row}`;
    writer.add({
      id: `sample-${row}`,
      photos: [],
      texts: [{ text }],
      fields: new Map([['score', (topic % 20) + random.normal()]]),
    });
  });
});
appendFileSync(vectors, Uint32Array.of(count, dim));
for (let start = 0; start < count; start += ROWS_AT_ONCE) {
  const values = new Float32Array(Math.min(ROWS_AT_ONCE, count - start) * dim);
  for (let row = 0; row < values.length / dim; row++) {
    const [topic, first, second] = [
      topics[start + row],
      random.below(noise.length - dim),
      random.below(noise.length - dim),
    ];
    for (let axis = 0; axis < dim; axis++) {
      values[row * dim + axis] =
        families[(topic % 20) * dim + axis] +
        0.3 * centres[topic * dim + axis] +
        noise[first + axis] +
        noise[second + axis];
    }
  }
  appendFileSync(vectors, values);
}
await runOperation('dataset attach', { dataset, paths: [vectors], idsAre: 'position' });
