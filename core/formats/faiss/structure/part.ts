// What the readers of all types of index share.
import { type FaissCursor, requireSound } from './cursor.ts';
import { type Shape } from './quantisers.ts';

/** No real index comes near these, and each sizes an allocation. */
export const LARGEST = { kFactor: 1 << 16, neighbours: 1 << 12, blockRows: 1 << 12, beam: 1 << 16 };

export interface Part extends Shape {
  count: number;
  metric: number;
  /** Reads an index that lies inside it. */
  readInner(): Part;
}

export type Body = (file: FaissCursor, part: Part) => void;

/** An index inside `outer`, with its vectors. */
export function inner(outer: Part, expected: Partial<Part> = {}): void {
  const { dim, count } = { ...outer, ...expected };
  const part = outer.readInner();
  requireSound(part.dim === dim && (part.count === count || !outer.trained), 'the size of a part');
  requireSound(part.metric <= 1 || part.metric === outer.metric, 'its metric');
}

export function codes(file: FaissCursor, { count }: Part, codeBytes: number): void {
  requireSound(file.rows(1, codeBytes) === count * codeBytes, 'the length of its codes');
}

export function codeSize(file: FaissCursor, expected: number): void {
  requireSound(file.size() === expected, 'its code size');
}

export function kFactor(file: FaissCursor): void {
  const factor = file.float();
  requireSound(factor >= 1 && factor <= LARGEST.kFactor, 'its refinement factor');
}
