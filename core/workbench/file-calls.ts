// The calls about the files of the workbench's machine, which the page cannot reach by itself.
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { silentContext } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { call, request } from './call.ts';
import { fullPath, listFolder } from './folder-listing.ts';
import { recipeOf } from './saved-recipe.ts';

const path = z.string().min(1);

export const FILE_CALLS = {
  'files.places': call({}, () => ({ home: homedir(), working: process.cwd() })),
  'files.list': call({ path, filter: z.string().default(''), hidden: z.boolean().default(false) }, (args) =>
    listFolder(args.path, args.filter, args.hidden),
  ),
  /** Null for a path that is not there. */
  'files.kinds': call({ paths: z.array(path) }, ({ paths }) => Promise.all(paths.map(kindOf))),
  'files.makeFolder': call({ path, name: z.string() }, (args) => makeFolder(fullPath(args.path), args.name)),
  'files.upload': call({ name: z.string(), bytes: z.instanceof(Uint8Array) }, ({ name, bytes }, { workbench }) =>
    workbench.files.keepUpload(name, bytes),
  ),
  /** The picker has asked before a file is replaced. */
  'files.saveRecipe': call({ path, steps: z.array(z.object(request)) }, async (args, { workbench }) => {
    const text = `${JSON.stringify(recipeOf(args.steps, await workbench.operations(), args.path), null, 2)}\n`;
    await writeOutput({ path: args.path, force: true }, silentContext(), (staged) => writeFile(staged.path, text));
  }),
};

function kindOf(path: string): Promise<'file' | 'folder' | null> {
  return stat(path).then(
    (stats) => (stats.isDirectory() ? 'folder' : 'file'),
    () => null,
  );
}

async function makeFolder(parent: string, name: string): Promise<string> {
  if (/^\.{0,2}$|[/\0]/.test(name)) throw new BoxwoodError('usage', 'a folder needs a name, without a slash in it');
  const path = join(parent, name);
  await mkdir(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new BoxwoodError('output-exists', 'this name is taken', { path }) : error;
  });
  return path;
}
