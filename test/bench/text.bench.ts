import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { boxwoodCommand, cachedInput, measure, medianOf, peerCommand } from './harness.ts';

const CAPTIONS = 500_000;

/** Shaped like COCO: five captions an image, 10.5 words each, 30,000 words by Zipf's law, and ids in no order. */
function generate(folder) {
  const random = new Random(1);
  const syllables = [...'bdfghklmnprstvw'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
  const wordOf = (rank) => syllables[rank % 75] + (rank < 75 ? '' : wordOf(Math.floor(rank / 75)));
  const words = Array.from({ length: 30_000 }, (_, rank) => wordOf(rank));
  const inVocabulary = words.filter((_, rank) => rank < 3000 || rank % 2 === 0);
  const pieces = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', '.', 'A', ...inVocabulary];
  writeFileSync(join(folder, 'vocab.txt'), [...pieces, ...syllables.map((syllable) => `##${syllable}`)].join('\n'));

  const word = () => words[Math.floor(words.length ** random.fraction()) - 1];
  const images = Array.from({ length: CAPTIONS / 5 }, (_, index) => {
    const file_name = `COCO_train2014_${String(index * 5 + 9).padStart(12, '0')}.jpg`;
    const coco_url = `http://images.cocodataset.org/train2014/${file_name}`;
    return {
      license: 3,
      file_name,
      coco_url,
      height: 480,
      width: 640,
      date_captured: '2013-11-14 16:28:13',
      id: index * 5 + 9,
    };
  });
  const annotations = random.shuffle(Array.from({ length: CAPTIONS }, (_, id) => id)).map((id) => ({
    image_id: images[id % images.length].id,
    id,
    caption: `A ${Array.from({ length: 6 + random.below(8) }, word).join(' ')}.`,
  }));
  writeFileSync(join(folder, 'captions.json'), JSON.stringify({ images, annotations }));
}

export default async function* (scratch) {
  const folder = cachedInput('captions-500k', generate);
  const [captions, vocabulary, out] = [
    join(folder, 'captions.json'),
    join(folder, 'vocab.txt'),
    join(scratch, 'text.db'),
  ];
  const afresh = (command) => {
    rmSync(out, { recursive: true, force: true });
    return measure(command);
  };
  yield {
    work: 'Text DB, 500,000 captions',
    peer: await afresh(peerCommand('text_db.py', [captions, vocabulary, out])),
    ours: await medianOf(3, () =>
      afresh(boxwoodCommand(['text', 'build', captions, '--tokenizer', vocabulary, '--out', out])),
    ),
  };
}
