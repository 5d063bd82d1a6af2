// The hardest source for the explorer is a folder with a file for each image, since any of them may have changed.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { cachePathOf } from '../../core/data/images/confidence-cache.ts';
import { imageKey } from '../../core/data/images/image-names.ts';
import { toFloat16 } from '../../core/formats/arrays/array-values.ts';
import { encodeNpz } from '../../core/formats/arrays/npz.ts';
import { runOperation } from '../../core/operations/run.ts';
import { featureArrays, floats } from '../support/features.ts';
import { boxwoodCommand, cachedInput, measure } from './harness.ts';

const [IMAGES, BOXES, CHANGES] = [120_000, 100, 41];

export default async function* () {
  // Features are one value wide: after the first pass their width makes no difference.
  const source = cachedInput(`confidences-${IMAGES}`, (folder) => {
    const [random, arrays] = [new Random(1), featureArrays({ rows: BOXES, dim: 1 })];
    for (let id = 0; id < IMAGES; id++) {
      const power = 2.5 + 4.5 * random.fraction();
      const conf = floats(
        [BOXES],
        Float32Array.from({ length: BOXES }, () => random.fraction() ** power),
      );
      const halves = Object.entries({ ...arrays, conf }).map(([name, array]) => [name, toFloat16(array)]);
      writeFileSync(join(folder, imageKey('coco_train2014', id)), encodeNpz(halves, false));
    }
  });
  rmSync(cachePathOf(JSON.stringify([source, [], undefined, []])), { force: true });
  const command = boxwoodCommand(['images', 'thresholds', source]);
  yield { work: `Thresholds over ${IMAGES} npz, first pass`, ours: await measure(command), note: 'tiny features' };
  yield { work: `Thresholds over ${IMAGES} npz, new process`, ours: await measure(command), note: 'from the cache' };

  await runOperation('images thresholds', { source });
  const times = [];
  for (let step = 0; step < CHANGES; step++) {
    const started = performance.now();
    await runOperation('images thresholds', { source, confTh: step / 50, minBb: step % 20, maxBb: 100 - step });
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  const note = `median of ${CHANGES}; the slowest took ${times.at(-1).toFixed(0)} ms`;
  yield { work: `Threshold change over ${IMAGES} images`, ours: { seconds: times[CHANGES >> 1] / 1000 }, note };
}
