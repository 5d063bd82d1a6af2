// Photos of plain colours, and a detector whose features are those colours, so that a record shows which photo it is of.
import { mkdirSync } from 'node:fs';
import { closingSync } from '../../core/base/closing.ts';
import { ImageDb } from '../../core/data/images/image-db.ts';
import { toNumbers } from '../../core/formats/arrays/array-values.ts';
import { colourPng, workspace } from './colour-dataset.ts';
import { writeFiles } from './photos.ts';
import { writeQuarterDetector } from './tiny-detectors.ts';

export const redPng = (level) => colourPng([level, 0, 0]);

/** `levels` maps each photo's name to how red it is. */
export async function extractionWorkspace(levels = {}) {
  const { at, run, ...rest } = workspace();
  mkdirSync(at('model'));
  const model = writeQuarterDetector(at('model/quarters.onnx'));
  const files = Object.entries(levels).map(([name, level]) => [name, redPng(level)]);
  const photos = await writeFiles(at('photos'), Object.fromEntries(files));
  const extract = (input) => run('images extract', { source: photos, model, out: at('db'), threads: 1, ...input });
  return { ...rest, at, run, model, photos, extract };
}

/** By key: how red the photo was. */
export function levelsIn(path) {
  const levelOf = (db, key) => Math.round(255 * toNumbers(db.read(key).get('features'))[0]);
  return closingSync(new ImageDb(path), (db) => Object.fromEntries(db.keys().map((key) => [key, levelOf(db, key)])));
}
