import { checkpoint, type Context } from '../../../base/context.ts';
import { splitRegionId } from '../../../data/images/region-id.ts';
import { toFloat32 } from '../../../formats/arrays/array-values.ts';
import { CLASS_FIELDS, classesOf, findClassNames, readClassNames } from '../box-labels.ts';
import { imageDbs } from '../open-databases.ts';
import type { ColourChoice } from './meanings.ts';

export const CLASS_CHOICE: ColourChoice = { by: 'class', label: 'Detected class' };

export function hasClasses(path: string, id: string): boolean {
  const db = imageDbs.get(path);
  const key = db.has(id) ? id : splitRegionId(id).key;
  return db.has(key) && classesOf(db.read(key, CLASS_FIELDS)) !== undefined;
}

/** Of a region, its own. Of an image, that of its surest box. */
export async function detectedClasses(path: string, ids: string[], context: Context): Promise<(string | null)[]> {
  const file = findClassNames([imageDbs.get(path).location.root]);
  const names = file ? await readClassNames(file) : [];
  const found: (string | null)[] = [];
  let [db, last] = [imageDbs.get(path), { key: '', classes: [] as number[], surest: 0 }];
  for (const id of ids) {
    const { key, row } = db.has(id) ? { key: id, row: undefined } : splitRegionId(id);
    if (key !== last.key) {
      const record = db.has(key) ? db.read(key, ['conf', ...CLASS_FIELDS]) : undefined;
      const conf = record?.get('conf');
      const scores = conf ? [...toFloat32(conf)] : [0];
      last = { key, classes: (record && classesOf(record)) ?? [], surest: scores.indexOf(Math.max(...scores)) };
    }
    const number = last.classes.at(row ?? last.surest);
    if (found.push(number === undefined ? null : (names[number] ?? `class ${number}`)) % 1024 > 0) continue;
    context.progress({ stage: 'Reading classes', done: found.length, total: ids.length, unit: 'records' });
    await checkpoint(context);
    db = imageDbs.get(path);
  }
  return found;
}
