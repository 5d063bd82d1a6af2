// Brings the files that a Slurm job consulted back to the recipe that submitted it.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isNotingConsulted, noteConsulted, notingConsulted } from '../base/consulted.ts';
import { isFolder, makeFolders, removeTree, visibleEntries } from '../base/files.ts';
import { readPlainJsonFile } from '../formats/json/json-file.ts';
import { clearUp } from '../storage/remove-own.ts';
import { hiddenBeside } from '../storage/staging.ts';

const VARIABLE = 'BOXWOOD_CONSULTED';

/** `submit` gets the words to put before each job's command. */
export async function collectingJobReads<T>(beside: string, submit: (prefix: string[]) => Promise<T>): Promise<T> {
  if (!isNotingConsulted()) return submit([]);
  const folder = hiddenBeside(beside, `consulted-${randomUUID()}`);
  makeFolders(folder);
  try {
    const result = await submit(['env', `${VARIABLE}=${folder}`]);
    for (const name of visibleEntries(folder))
      (readPlainJsonFile(join(folder, name)) as string[]).forEach(noteConsulted);
    return result;
  } finally {
    clearUp(folder, {}, () => removeTree(folder));
  }
}

/** Runs a command, and reports what it consulted if it is such a job. */
export async function reportingJobReads<T>(work: () => Promise<T>): Promise<T> {
  const folder = process.env[VARIABLE];
  if (!folder || !isFolder(folder)) return work();
  const paths = new Set<string>();
  const result = await notingConsulted(paths, work);
  writeFileSync(join(folder, `${randomUUID()}.json`), JSON.stringify([...paths]));
  return result;
}
