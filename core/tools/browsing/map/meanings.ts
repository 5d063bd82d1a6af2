// What a map's points stand for: samples of a dataset, or records of the files that it was made from.
import type { Subject } from '../subjects.ts';
import type { Value } from './colouring.ts';
import type { Mask } from './point-set.ts';

export interface PointCard extends Subject {
  point: number;
  /** In a dataset. `others` is how many more samples share its photo. */
  of?: { sample: string; photo?: number; tags: string[]; others: number };
  /** Its id in the DB that holds it. */
  record?: string;
}

export interface ColourChoice {
  /** Such as `field:width`. */
  by: string;
  label: string;
}

export interface Meanings {
  noun: string;
  /** The DB that holds a loose map's records. */
  home?: string;
  choices: ColourChoice[];
  /** Empty where a point has none. */
  texts(points: number[]): string[];
  cards(points: number[]): PointCard[];
  values(by: string): Promise<(point: number) => Value>;
  tags(): [tag: string, count: number][];
  tagged(tag: string): Mask;
  /** Spares a search the reading of most texts. `isExact` if it need read none. */
  candidates?(words: string[]): { mask: Mask; isExact: boolean };
  /** The ids that the selection bar acts on. */
  selection(mask: Mask): { count: number; ids(): string[] };
}
