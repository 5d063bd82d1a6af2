import { isOfKind, SCENE_HEIGHT, SCENE_WIDTH, type Figure, type Kind, type Scene } from './scene.ts';

const NUMBER_WORDS = ['no', 'one', 'two', 'three', 'four', 'five', 'six'];

/** Five true sentences of different lengths, like COCO's five captions. */
export function describeScene({ ground, subject, figures }: Scene): string[] {
  const others = figures.filter((figure) => !isOfKind(figure, subject));
  const subjects = `${NUMBER_WORDS[figures.length - others.length]} ${plural(subject)}`;
  const largest = figures.reduce((best, figure) => (figure.radius > best.radius ? figure : best));
  const leftToRight = figures.toSorted((a, b) => a.x - b.x);
  return [
    `${subjects} on a ${ground} background`,
    others.length > 0 ? `${subjects} with ${listOf(others.map(oneOf))}` : `nothing but ${plural(subject)}`,
    `the largest of ${NUMBER_WORDS[figures.length]} shapes is ${oneOf(largest)} ${placeOf(largest)}`,
    `from left to right: ${listOf(leftToRight.map(oneOf))}`,
    listOf(figures.slice(-3).map((figure) => `${oneOf(figure)} ${placeOf(figure)}`)),
  ].map((sentence) => `${sentence[0].toUpperCase()}${sentence.slice(1)}.`);
}

function oneOf({ colour, shape }: Kind): string {
  return `${/^[aeiou]/.test(colour) ? 'an' : 'a'} ${colour} ${shape}`;
}

function plural({ colour, shape }: Kind): string {
  return `${colour} ${shape}${shape.endsWith('s') ? 'es' : 's'}`;
}

function placeOf({ x, y }: Figure): string {
  return `at the ${y < SCENE_HEIGHT / 2 ? 'top' : 'bottom'} ${['left', 'centre', 'right'][Math.floor((x / SCENE_WIDTH) * 3)]}`;
}

function listOf(phrases: string[]): string {
  return phrases.length < 2 ? phrases[0] : `${phrases.slice(0, -1).join(', ')} and ${phrases.at(-1)}`;
}

/** A cased WordPiece vocabulary for these sentences, so that the sample needs no download. Plurals split in two. */
export function vocabularyFor(sentences: string[]): string[] {
  const words = new Set(sentences.flatMap((sentence) => sentence.match(/\w+/g) ?? []));
  const stems = [...words].filter(
    (word) => !(/s$/.test(word) && (words.has(word.slice(0, -1)) || words.has(word.slice(0, -2)))),
  );
  return ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]', '!', ',', '.', ':', '?', '##s', '##es', ...stems.sort()];
}
