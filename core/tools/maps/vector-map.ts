// A map: positions.npy [n, 2], neighbours.npy [n, k] as rows of the map, ids.json and boxwood.json.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import { counted, formatCount } from '../../base/wording.ts';
import type { MadeFrom } from '../../data/datasets/made-from.ts';
import type { KindReader, Description } from '../../data/kind.ts';
import { sourceFacts, sourceStatesOf } from '../../data/source-facts.ts';
import { toFloat32, toNumbers, valuesOf } from '../../formats/arrays/array-values.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';
import { decodeNpy, encodeNpy } from '../../formats/arrays/npy.ts';
import type { Metric } from '../../formats/faiss/metric.ts';
import { ID_TABLE_FILE, readIdTable, writeIdTable, type IdTable } from '../../storage/id-table.ts';
import { readProvenance, writeProvenance } from '../../storage/provenance.ts';

const POSITIONS_FILE = 'positions.npy';
const NEIGHBOURS_FILE = 'neighbours.npy';
const IDS_AT_ONCE = 1 << 16;

export interface MapFacts {
  /** The source's vectors, of which the map may hold a sample. */
  total: number;
  /** The first so many points were laid out, and all neighbours are among them. Absent in older maps, where all were. */
  laidOut?: number;
  metric: Metric;
  seed: number;
  /** Drawn from what a lossy index had kept. */
  compressed?: boolean;
  samples?: MadeFrom;
}

export interface MapPoints<Ids = string[]> {
  ids: Ids;
  positions: Float32Array;
  /** The same number for each point. */
  neighbours: Int32Array;
}

export function writeMap(
  folder: string,
  { ids, positions, neighbours }: MapPoints,
  source: string,
  facts: MapFacts,
): void {
  const count = ids.length;
  writeFileSync(join(folder, POSITIONS_FILE), encodeNpy(ndarray('float32', [count, 2], positions)));
  writeFileSync(
    join(folder, NEIGHBOURS_FILE),
    encodeNpy(ndarray('int32', [count, neighbours.length / count], neighbours)),
  );
  writeIdTable(join(folder, ID_TABLE_FILE), [...batchesOf(ids, IDS_AT_ONCE)]);
  writeProvenance(folder, { kind: 'map', sources: [source], options: facts });
}

/** Its ids stay bytes until they are asked for. */
export function openMap(folder: string): MapPoints<IdTable> {
  const ids = readIdTable(join(folder, ID_TABLE_FILE));
  const [positions, neighbours] = [POSITIONS_FILE, NEIGHBOURS_FILE].map((name) =>
    at({ path: join(folder, name) }, () => {
      const array = decodeNpy(readFileSync(join(folder, name)));
      if (array.shape[0] === ids.count) return array;
      throw new BoxwoodError('shape-mismatch', `it must have a row for each of ${counted(ids.count, 'id')}`);
    }),
  );
  const rows =
    neighbours.dtype === 'int32' ? (valuesOf(neighbours) as Int32Array) : Int32Array.from(toNumbers(neighbours));
  return { ids, positions: toFloat32(positions).slice(), neighbours: rows };
}

export function readMap(folder: string): MapPoints {
  const { ids, ...arrays } = openMap(folder);
  return { ids: Array.from({ length: ids.count }, (_, row) => ids.idAt(row)), ...arrays };
}

export const mapKind: KindReader = {
  matches: (path: string): boolean => isFile(join(path, POSITIONS_FILE)) && readProvenance(path)?.kind === 'map',

  describe(path: string): Description {
    const { count } = openMap(path).ids;
    const { total = count, laidOut = count, metric = '', compressed } = readProvenance<MapFacts>(path)?.options ?? {};
    const facts: [string, string][] = [
      ['Points', count < total ? `${formatCount(count)}, sampled from ${formatCount(total)}` : formatCount(count)],
      ['Neighbours by', metric],
    ];
    if (laidOut < count) facts.push(['Laid out', `${counted(laidOut, 'point')}; the rest are placed by their nearest`]);
    if (compressed) facts.push(['Drawn from', 'the compressed vectors of an index']);
    return { kind: 'map', title: 'Map', count, facts: [...facts, ...sourceFacts(sourceStatesOf(path))] };
  },
};
