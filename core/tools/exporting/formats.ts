import { conversations } from './conversations.ts';
import type { ExportFormat, FormatName } from './format.ts';
import { imagefolder } from './imagefolder.ts';
import { parquet } from './parquet.ts';
import { webdataset } from './webdataset.ts';

export const EXPORT_FORMATS: Record<FormatName, ExportFormat> = { webdataset, parquet, imagefolder, conversations };
