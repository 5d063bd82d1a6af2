// The sample's world: a few coloured shapes on a plain ground.
import type { Random } from '../../base/random.ts';

export type Rgb = readonly [number, number, number];

export const COLOURS = {
  red: [214, 69, 65],
  orange: [240, 147, 43],
  yellow: [240, 205, 60],
  green: [62, 165, 98],
  blue: [58, 124, 214],
  purple: [146, 92, 196],
} as const satisfies Record<string, Rgb>;

export const GROUNDS = {
  sand: [236, 226, 204],
  sky: [208, 226, 240],
  slate: [58, 66, 80],
} as const satisfies Record<string, Rgb>;

export const SHAPES = ['circle', 'square', 'triangle', 'diamond', 'ring', 'cross'] as const;
export const SCENE_WIDTH = 480;
export const SCENE_HEIGHT = 360;

export interface Kind {
  shape: (typeof SHAPES)[number];
  colour: keyof typeof COLOURS;
}

/** Centre and half-width, in pixels. */
export interface Figure extends Kind {
  x: number;
  y: number;
  radius: number;
}

export interface Scene {
  ground: keyof typeof GROUNDS;
  /** Most figures are of this kind, so that a person can judge a scene's neighbours at a glance. */
  subject: Kind;
  figures: Figure[];
}

export function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[random.below(items.length)];
}

export function between(low: number, high: number, random: Random): number {
  return low + (high - low) * random.fraction();
}

export function isOfKind(figure: Kind, kind: Kind): boolean {
  return figure.shape === kind.shape && figure.colour === kind.colour;
}

function randomKind(random: Random): Kind {
  return { shape: pick(SHAPES, random), colour: pick(Object.keys(COLOURS) as Kind['colour'][], random) };
}

export function composeScene(random: Random): Scene {
  const subject = randomKind(random);
  const kinds = [
    ...Array.from({ length: 2 + random.below(3) }, () => subject),
    ...Array.from({ length: random.below(3) }, () => randomKind(random)),
  ];
  // One figure to a cell of a 3 × 2 grid keeps them apart.
  const cells = random.shuffle([0, 1, 2, 3, 4, 5]);
  const [cellWidth, cellHeight] = [SCENE_WIDTH / 3, SCENE_HEIGHT / 2];
  const figures = kinds.map((kind, index) => {
    const radius = kind === subject ? between(44, 68, random) : between(26, 38, random);
    const within = (length: number): number => between(radius + 8, length - radius - 8, random);
    const x = (cells[index] % 3) * cellWidth + within(cellWidth);
    const y = Math.floor(cells[index] / 3) * cellHeight + within(cellHeight);
    return { ...kind, x, y, radius };
  });
  return { ground: pick(Object.keys(GROUNDS) as Scene['ground'][], random), subject, figures };
}
