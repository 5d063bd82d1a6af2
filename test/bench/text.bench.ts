import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';
import { afresh, boxwoodCommand, cachedInput, inTurns, peerCommand, shareOfCopying } from './harness.ts';

const CAPTIONS = 500_000;

/** Shaped like COCO: five captions an image, 10.5 words each, 30,000 words by Zipf's law, and ids in no order. */
function generate(folder, count) {
  const random = new Random(1);
  const syllables = [...'bdfghklmnprstvw'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
  const wordOf = (rank) => syllables[rank % 75] + (rank < 75 ? '' : wordOf(Math.floor(rank / 75)));
  const words = Array.from({ length: 30_000 }, (_, rank) => wordOf(rank));
  const inVocabulary = words.filter((_, rank) => rank < 3000 || rank % 2 === 0);
  const pieces = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', '.', 'A', ...inVocabulary];
  writeFileSync(join(folder, 'vocab.txt'), [...pieces, ...syllables.map((syllable) => `##${syllable}`)].join('\n'));

  const word = () => words[Math.floor(words.length ** random.fraction()) - 1];
  const images = Array.from({ length: count / 5 }, (_, index) => {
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
  const ids = random.shuffle(Array.from({ length: count }, (_, id) => id));
  const annotation = (id) => ({
    image_id: images[id % images.length].id,
    id,
    caption: `A ${Array.from({ length: 6 + random.below(8) }, word).join(' ')}.`,
  });
  // In pieces, since the whole may be longer than a string can be.
  const path = join(folder, 'captions.json');
  writeFileSync(path, `{"images":${JSON.stringify(images)},"annotations":[`);
  for (let first = 0; first < count; first += CAPTIONS) {
    const piece = JSON.stringify(ids.slice(first, first + CAPTIONS).map(annotation)).slice(1, -1);
    appendFileSync(path, piece + (first + CAPTIONS < count ? ',' : ']}'));
  }
}

export function captionsInput(count) {
  const folder = cachedInput(`captions-${count}`, (made) => generate(made, count));
  return { captions: join(folder, 'captions.json'), vocabulary: join(folder, 'vocab.txt') };
}

export default async function* (scratch) {
  const [{ captions, vocabulary }, out] = [captionsInput(CAPTIONS), join(scratch, 'text.db')];
  const [peer, ours] = await inTurns(3, [
    afresh(out, peerCommand('text_db.py', [captions, vocabulary, out])),
    afresh(out, boxwoodCommand(['text', 'build', captions, '--tokenizer', vocabulary, '--out', out])),
  ]);
  yield { work: 'Text DB, 500,000 captions', peer, ours, note: await shareOfCopying(ours, captions, out, scratch) };
}
