// Rows of text and regions, padded into the tensors that UNITER's collate functions make.
import { BoxwoodError } from '../../base/errors.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import { GATHERS, type GatherName } from './gather-index.ts';

const STORED_BOX_COLUMNS = 6;

export interface Regions {
  count: number;
  /** Absent where there is no image DB. */
  arrays?: { key: string; features: NdArray; boxes: NdArray };
  /** In NLVR2: 1 for the first image, 2 for the second. */
  type?: number;
}

export interface Row {
  /** With CLS and SEP. */
  tokens: number[];
  regions: Regions[];
}

export function boxesIn({ regions }: Row): number {
  return regions.reduce((sum, { count }) => sum + count, 0);
}

export function collate(rows: Row[], gather: GatherName): Map<string, NdArray> {
  const [texts, boxes] = [rows.map(({ tokens }) => tokens.length), rows.map(boxesIn)];
  const greatest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
  const [textSlots, boxSlots] = [greatest(texts), greatest(boxes)];
  const width = greatest(texts.map((text, row) => text + boxes[row]));
  const tensors = new Map([
    ['input_ids', integers(rows.length, textSlots, (row, slot) => rows[row].tokens[slot] ?? 0)],
    ['position_ids', integers(1, textSlots, (_, slot) => slot)],
    ...regionTensors(rows, boxSlots),
    ['attn_masks', integers(rows.length, width, (row, slot) => Number(slot < texts[row] + boxes[row]))],
    [
      'gather_index',
      integers(rows.length, width, (row, slot) => GATHERS[gather](slot, texts[row], boxes[row], textSlots)),
    ],
  ]);
  if (rows.some(({ regions }) => regions[0].type)) {
    const types = rows.map(({ regions }) =>
      regions.flatMap(({ count, type = 0 }) => new Array<number>(count).fill(type)),
    );
    tensors.set(
      'img_type_ids',
      integers(rows.length, boxSlots, (row, slot) => types[row][slot] ?? 0),
    );
  }
  return tensors;
}

function integers(rows: number, columns: number, valueAt: (row: number, column: number) => number): NdArray {
  const values = BigInt64Array.from({ length: rows * columns }, (_, index) =>
    BigInt(valueAt(Math.floor(index / columns), index % columns)),
  );
  return ndarray('int64', [rows, columns], values);
}

function regionTensors(rows: Row[], boxSlots: number): [string, NdArray][] {
  const first = rows[0].regions[0].arrays;
  if (!first) return [];
  const [dim, columns] = [first.features.shape[1], STORED_BOX_COLUMNS + 1];
  const features = new Float32Array(rows.length * boxSlots * dim);
  const boxes = new Float32Array(rows.length * boxSlots * columns);
  rows.forEach(({ regions }, row) => {
    let slot = row * boxSlots;
    for (const { count, arrays = first } of regions) {
      if (arrays.features.shape[1] !== dim) {
        const reason = `it has ${arrays.features.shape[1]} values for each box, but ${first.key} has ${dim}`;
        throw new BoxwoodError('dimension-mismatch', reason, { key: arrays.key });
      }
      features.set(toFloat32(arrays.features), slot * dim);
      const stored = toFloat32(arrays.boxes);
      for (let box = 0; box < count; box++, slot++) {
        const own = stored.subarray(box * STORED_BOX_COLUMNS, (box + 1) * STORED_BOX_COLUMNS);
        boxes.set(own, slot * columns);
        // The seventh column, the relative area, is never stored.
        boxes[slot * columns + STORED_BOX_COLUMNS] = own[4] * own[5];
      }
    }
  });
  return [
    ['img_feat', ndarray('float32', [rows.length, boxSlots, dim], features)],
    ['img_pos_feat', ndarray('float32', [rows.length, boxSlots, columns], boxes)],
  ];
}
