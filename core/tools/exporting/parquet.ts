// Parquet as on the Hub, with the photos' bytes in the column `image`.
import { parse } from 'node:path/posix';
import { sampleStorer } from '../../data/datasets/stored-sample.ts';
import type { Columns } from './column-types.ts';
import type { ExportFormat, Plan, LoadedPhoto } from './format.ts';
import { cellsOf, parquetFile, type RowGroupCells } from './parquet-file.ts';
import { layOutRecords } from './record-layout.ts';

const PHOTO_COLUMN = 'image';

export const parquet: ExportFormat<RowGroupCells> = {
  title: 'Parquet',
  obeys: ['shardSize'],
  defaultShardSize: { bytes: 500 << 20 },
  batchBytes: 16 << 20,
  plan: async (chosen, _flags, context) => {
    const style = { isTable: true, holdsBytes: true, isTaken: (key: string) => key === PHOTO_COLUMN };
    return { layout: await layOutRecords(chosen, style, context) };
  },
  fileName: (split, shard, count) => `${split}-${padded(shard)}-of-${padded(count)}.parquet`,
  dataFiles: (split) => `${split}-*.parquet`,

  encoder({ layout, mostPhotos }) {
    const recordOf = sampleStorer(layout);
    return (samples) => {
      const records = samples.map(({ sample }) => recordOf(sample));
      const images = samples.map(({ photos }) => (mostPhotos > 1 ? photos.map(imageOf) : photos.map(imageOf).at(0)));
      return { payload: [...(mostPhotos > 0 ? [images] : []), ...cellsOf(records, layout.columns)] };
    };
  },

  open: (path, plan) => parquetFile(path, columnsOf(plan)),
  finish: (_written, plan) => ({ features: columnsOf(plan) }),
};

function padded(number: number): string {
  return String(number).padStart(5, '0');
}

function columnsOf({ layout, mostPhotos }: Plan): Columns {
  if (mostPhotos === 0) return layout.columns;
  return new Map([[PHOTO_COLUMN, mostPhotos > 1 ? { list: 'image' } : 'image'], ...layout.columns]);
}

function imageOf({ member, bytes, extension }: LoadedPhoto): object {
  return { bytes, path: `${parse(member.name).name}.${extension}` };
}
