// Small annotation files, vocabularies and text DBs for tests. Nothing here needs the network.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runOperation } from '../../core/operations/run.ts';

const WORDS = 'A a red green blue small dog cat bird on under the table tree'.split(' ');

/** A cased vocabulary with the words of `captionText`, and letters from which to piece others together. */
export function writeVocabulary(path) {
  const letters = [...'bcdefghijklmnopqrstuvwxyz0123456789'];
  const pieces = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', ...'!.,?', ...WORDS, ...letters];
  writeFileSync(path, `${[...pieces, '##a', ...letters.map((letter) => `##${letter}`)].join('\n')}\n`);
  return path;
}

/** It has 4 + id % 7 tokens. */
export function captionText(id) {
  return `A ${Array.from({ length: 2 + (id % 7) }, (_, place) => WORDS[1 + ((id * 5 + place * 3) % 13)]).join(' ')}.`;
}

/** COCO captions with ids from 1, on the images that `makeImageDb` makes. */
export function cocoCaptions({ images = 5, perImage = 2 } = {}) {
  return {
    images: Array.from({ length: images }, (_, index) => ({
      id: index + 1,
      file_name: `COCO_train2014_${String(index + 1).padStart(12, '0')}.jpg`,
    })),
    annotations: Array.from({ length: images * perImage }, (_, index) => ({
      image_id: 1 + Math.floor(index / perImage),
      id: index + 1,
      caption: captionText(index + 1),
    })),
  };
}

export function writeJson(path, value, indent = undefined) {
  writeFileSync(path, JSON.stringify(value, null, indent));
  return path;
}

/** The input of a `text build` of `folder/captions.json` into `folder/text.db`. */
export function textBuildInput(folder, annotations = cocoCaptions()) {
  mkdirSync(folder, { recursive: true });
  const files = [writeJson(join(folder, 'captions.json'), annotations, 1)];
  return { files, out: join(folder, 'text.db'), tokenizer: writeVocabulary(join(folder, 'vocab.txt')), threads: 1 };
}

/** Builds `folder/text.db`. Pass `{ images: imageDb.path }` as `build` to tie it to an image DB. */
export function makeTextDb(folder, captions = {}, build = {}) {
  return runOperation('text build', { ...textBuildInput(folder, cocoCaptions(captions)), ...build });
}
