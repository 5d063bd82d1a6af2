// A dataset of plain colours and their names, which the tiny CLIP model understands.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { encodePng } from '../../core/formats/photos/png.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from './files.ts';
import { writeTinyClip } from './tiny-clip.ts';
import { matrixOf, writeNpy } from './vectors.ts';

export function colourPng(colour, side = 4) {
  return encodePng(
    side,
    side,
    Uint8Array.from(
      Array(side * side)
        .fill(colour)
        .flat(),
    ),
  );
}

/** `wrong` is a red photo that is captioned as blue. */
const COLOURS = {
  blue: [[0, 0, 250], 'blue'],
  green: [[0, 250, 0], 'green'],
  red: [[250, 0, 0], 'red'],
  wrong: [[200, 0, 0], 'blue'],
};

export function writeColourPhotos(folder) {
  mkdirSync(folder, { recursive: true });
  for (const [name, [colour, caption]] of Object.entries(COLOURS)) {
    writeFileSync(join(folder, `${name}.png`), colourPng(colour));
    writeFileSync(join(folder, `${name}.txt`), caption);
  }
  return folder;
}

/** `run` gathers warnings in `warnings`. `store` makes one from an object of ids and vectors. */
export function workspace() {
  const folder = tempFolder();
  const at = (name) => join(folder, name);
  const warnings = [];
  const run = (name, input) => runOperation(name, input, { ...silentContext(), warn: (text) => warnings.push(text) });
  async function store(name, vectors) {
    const files = [writeNpy(at(`${name}.npy`), matrixOf(Object.values(vectors)))];
    writeFileSync(at(`${name}.ids`), Object.keys(vectors).join('\n'));
    return (await run('vectors import', { files, ids: at(`${name}.ids`), out: at(name) })).path;
  }
  return { folder, at, warnings, run, store };
}

export async function colourWorkspace() {
  const { at, run, ...rest } = workspace();
  await run('dataset create', { sources: [writeColourPhotos(at('photos'))], out: at('pets') });
  return { ...rest, at, run, dataset: at('pets'), model: writeTinyClip(at('model')) };
}
