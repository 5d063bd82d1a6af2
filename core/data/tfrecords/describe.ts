// What `inspect` says about TFRecords. A record's key is its number, counted from 0 over the files in order.
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { counted, formatBytes, formatCount, someOf } from '../../base/wording.ts';
import { examplesOf, exampleToJson, listName } from '../../formats/tfrecord/examples.ts';
import { readTfRecords } from '../../formats/tfrecord/read-records.ts';
import { FACT, type Description, type InspectOptions, type KindReader } from '../kind.ts';
import { chooseFiles, dataFilesUnder, FOLDER_DEPTH, startsWithExample } from './choose-files.ts';
import { totalBytes } from './scan.ts';

/** TFRecords have no index, so a count means reading. Past this many bytes of the files it is estimated. */
const COUNTED_BYTES = 64 << 20;
/** A folder whose first few data files hold no records is something else. */
const FILES_TRIED = 4;
const ENTRIES_TRIED = 8;

export interface TfRecordsDescription extends Description {
  kind: 'records';
  isEstimate: boolean;
  fileCount: number;
  bytes: number;
  featureNames: string[];
}

export const tfRecordsKind: KindReader = {
  matches: (path: string): boolean =>
    isFolder(path)
      ? dataFilesUnder(path, FOLDER_DEPTH, ENTRIES_TRIED).take(FILES_TRIED).some(startsWithExample)
      : startsWithExample(path),

  async describe(path: string, _options: InspectOptions, { signal }: Context): Promise<TfRecordsDescription> {
    const { files } = chooseFiles({ sources: [path] });
    const names = new Set<string>();
    let seen = 0;
    let bytesRead = 0;
    const reading = { bad: new BadItems(false), signal, onFileBytes: (bytes: number) => void (bytesRead += bytes) };
    for (let index = 0; index < files.length && bytesRead < COUNTED_BYTES; index++) {
      for await (const { count, columns } of readTfRecords(files[index], reading)) {
        seen += count;
        for (const { name, isList } of columns) names.add(isList ? listName(name) : name);
        if (bytesRead >= COUNTED_BYTES) break;
      }
    }
    const bytes = totalBytes(files);
    const isEstimate = bytesRead >= COUNTED_BYTES;
    const count = isEstimate ? Math.round((seen * bytes) / bytesRead) : seen;
    const featureNames = [...names].sort();
    const facts: [string, string][] = [
      [
        'Records',
        isEstimate ? `≈ ${formatCount(count)}, from the first ${formatBytes(bytesRead)}` : formatCount(count),
      ],
      [FACT.size, `${formatBytes(bytes)} in ${counted(files.length, 'file')}`],
      ['Features', someOf(featureNames, 30)],
    ];
    return {
      kind: 'records',
      title: 'TFRecords',
      count,
      isEstimate,
      fileCount: files.length,
      bytes,
      featureNames,
      facts,
    };
  },

  async record(path: string, key: string, _options: InspectOptions, { signal }: Context): Promise<unknown> {
    let seen = 0;
    for (const file of /^\d+$/.test(key) ? chooseFiles({ sources: [path] }).files : []) {
      for await (const chunk of readTfRecords(file, { bad: new BadItems(false), signal })) {
        if (Number(key) < seen + chunk.count) return exampleToJson(examplesOf(chunk)[Number(key) - seen]);
        seen += chunk.count;
      }
    }
    throw new BoxwoodError('unknown-key', "no such record; a key is a record's number, from 0", { path, key });
  },
};
