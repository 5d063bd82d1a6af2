// One line of a feature TSV, in each layout.
import { at, BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { ndarray, type NdArray } from '../../../formats/arrays/ndarray.ts';
import { regionsOfFields } from './named-fields.ts';
import { splitOffBoxes } from './regions.ts';
import type { FloatType, ImageSize, Regions } from './source.ts';
import { untypedArray } from './untyped-arrays.ts';

type JsonObject = Record<string, unknown>;

/** The JSON that a side file holds for this line's image. */
type SideValue = (role: 'labels' | 'sizes') => unknown;

const SPACE = 0x20;
const QUOTE = 0x22;
/** 2048 features and the six columns of a box. */
const VINVL_WIDTH = 2054;
const DETECTION_MEMBERS = ['rect', 'feature', 'conf', 'class', 'attributes'];
const IMAGE_MEMBERS = ['objects', 'num_boxes', 'width', 'height', 'image_w', 'image_h'];
const WHOLE_NUMBER_COLUMN = /^num_boxes$|_[wh]$/;
const OTHER_RUN = 'labels of another box count';

/** Without the quotes of a CSV writer, and without empty columns at the end. */
export function splitFields(line: Buffer, separator: number, most: number): Buffer[] {
  const fields: Buffer[] = [];
  for (let start = 0; start <= line.length && fields.length < most;) {
    const found = line.indexOf(separator, start);
    let from = start;
    let to = found < 0 ? line.length : found;
    start = to + 1;
    while (from < to && line[from] <= SPACE) from++;
    while (from < to && line[to - 1] <= SPACE) to--;
    const isQuoted = to - from >= 2 && line[from] === QUOTE && line[to - 1] === QUOTE;
    fields.push(isQuoted ? line.subarray(from + 1, to - 1) : line.subarray(from, to));
  }
  while (fields.at(-1)?.length === 0) fields.pop();
  return fields;
}

/** A row whose columns, after the image's name, are the fields that any other container has. */
function namedColumns(...names: string[]): (fields: Buffer[], type: FloatType) => Regions {
  const valueOf = (name: string, text: Buffer): unknown =>
    WHOLE_NUMBER_COLUMN.test(name) ? integerIn(String(text), name) : text.toString('latin1');
  return (fields, type) => {
    const [, ...columns] = requireColumns(fields, names.length + 1);
    const values = new Map(names.map((name, column) => [name, valueOf(name, columns[column])]));
    return { ...regionsOfFields(values, type), dropped: undefined };
  };
}

const LXMERT_LABELS = ['objects_id', 'objects_conf', 'attrs_id', 'attrs_conf'];

export const ROW_DECODERS = {
  butd: namedColumns('image_w', 'image_h', 'num_boxes', 'boxes', 'features'),
  lxmert: namedColumns('img_h', 'img_w', ...LXMERT_LABELS, 'num_boxes', 'boxes', 'features'),

  oscar(fields: Buffer[], type: FloatType, side: SideValue): Regions {
    const json = fields.length === 2 && fields[1].includes('{') ? objectOf(parseJsonField(fields[1])) : undefined;
    const [count, features] = json
      ? [textOf(json, 'num_boxes'), textOf(json, 'features')]
      : requireColumns(fields, 3)
          .slice(1)
          .map((field) => field.toString('latin1'));
    const rows = integerIn(count, 'num_boxes');
    // A label file may come from another run of the detector, and then says nothing about these boxes.
    const detections = detectionsOf(side('labels') ?? []);
    const fits = detections.length === rows;
    const dropped = [
      ...otherMembers(json ? [json] : [], ['num_boxes', 'features']),
      ...(fits ? otherMembers(detections, DETECTION_MEMBERS) : detections.length > 0 ? [OTHER_RUN] : []),
    ];
    return { ...splitOffBoxes(matrixIn(features, rows, type)), ...(fits && labelsOf(detections)), dropped };
  },

  objects(fields: Buffer[], type: FloatType, side: SideValue): Regions {
    const json = parseJsonField(requireColumns(fields, 2)[1]);
    const detections = detectionsOf(json);
    if (detections.length === 0) throw new BoxwoodError('shape-mismatch', 'an image needs at least one box');
    const vectors = detections.map((detection, row) =>
      at({ row }, () => matrixIn(textOf(detection, 'feature'), 1, type)),
    );
    const width = vectors[0].shape[1];
    const odd = vectors.findIndex(({ shape }) => shape[1] !== width);
    if (odd >= 0) {
      const reason = `it has ${vectors[odd].shape[1]} values, but the first has ${width}`;
      throw new BoxwoodError('shape-mismatch', reason, { field: 'feature', row: odd });
    }
    const features = ndarray('float32', [vectors.length, width], Buffer.concat(vectors.map(({ bytes }) => bytes)));
    const dropped = [
      ...otherMembers(detections, DETECTION_MEMBERS),
      ...otherMembers(Array.isArray(json) ? [] : [objectOf(json)], IMAGE_MEMBERS),
    ];
    if (width === VINVL_WIDTH) return { ...splitOffBoxes(features), ...labelsOf(detections), dropped };
    const corners = detections.flatMap(({ rect }, row) => {
      if (Array.isArray(rect) && rect.length === 4 && rect.every(Number.isFinite)) return rect as number[];
      throw new BoxwoodError('bad-value', 'it must be four numbers', { field: 'rect', row });
    });
    const boxes = ndarray('float32', [vectors.length, 4], Float32Array.from(corners));
    return { features, boxes, size: sizeOf(json) ?? sizeOf(side('sizes')), ...labelsOf(detections), dropped };
  },
};

function requireColumns(fields: Buffer[], expected: number): Buffer[] {
  if (fields.length === expected) return fields;
  const reason = `the row has ${counted(fields.length, 'column')}, but this layout has ${expected}`;
  throw new BoxwoodError(fields.length < expected ? 'missing-field' : 'bad-value', reason);
}

function integerIn(text: string, field: string): number {
  const spelled = text.slice(0, 20);
  if (/^\d{1,9}(\.0*)?$/.test(spelled)) return Number(spelled);
  throw new BoxwoodError('bad-value', `${JSON.stringify(spelled)} is not a whole number`, { field });
}

function matrixIn(text: string, rows: number, type: FloatType): NdArray {
  return at({ field: 'features' }, () => untypedArray(text, 'vector', rows, type) as NdArray);
}

export function parseJsonField(field: Buffer): unknown {
  const text = field.toString();
  try {
    // A CSV writer doubles the quotes.
    return JSON.parse(/^[[{\s]+""\w/.test(text) ? text.replaceAll('""', '"') : text);
  } catch (cause) {
    throw new BoxwoodError('bad-json', `broken JSON: ${(cause as Error).message}`, {}, { cause });
  }
}

function objectOf(value: unknown): JsonObject {
  return typeof value === 'object' && value !== null ? (value as JsonObject) : {};
}

function otherMembers(objects: JsonObject[], used: string[]): string[] {
  return [...new Set(objects.flatMap((object) => Object.keys(object)))].filter((name) => !used.includes(name));
}

function textOf(object: JsonObject, name: string): string {
  const value = object[name];
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new BoxwoodError('missing-field', `there is no "${name}"`);
}

function detectionsOf(json: unknown): JsonObject[] {
  const list = Array.isArray(json) ? json : objectOf(json).objects;
  if (Array.isArray(list)) return list.map(objectOf);
  throw new BoxwoodError('missing-field', 'there is no list of "objects"');
}

function labelsOf(detections: JsonObject[]): Pick<Regions, 'conf' | 'labels'> {
  // Records hold only numbers, so names are rows of UTF-8, padded with zeros.
  const names = (member: string): NdArray | undefined => {
    if (!detections.some((detection) => detection[member])) return undefined;
    const rows = detections.map((detection) => Buffer.from(String(detection[member] ?? '')));
    const width = rows.reduce((widest, { length }) => Math.max(widest, length), 1);
    return ndarray('uint8', [rows.length, width], Buffer.concat(rows.map((row) => Buffer.concat([row], width))));
  };
  const scores = detections.map(({ conf }) => conf);
  const hasScores = scores.every((score) => typeof score === 'number');
  return {
    conf: hasScores ? ndarray('float32', [scores.length], Float32Array.from(scores)) : undefined,
    labels: { objects_name: names('class'), attrs_name: names('attributes') },
  };
}

function sizeOf(json: unknown): ImageSize | undefined {
  const object = objectOf(Array.isArray(json) ? json[0] : json);
  const width = object.width ?? object.image_w;
  const height = object.height ?? object.image_h;
  return typeof width === 'number' && typeof height === 'number' ? { width, height } : undefined;
}
