// How a query or a hit is put into words.
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import { labelOf } from '../photos/boxes.svelte.ts';

export function scoreText(score: number): string {
  return Math.abs(score) < 10 ? score.toFixed(3) : Number(score.toPrecision(4)).toLocaleString('en-US');
}

export function captionOf({ text, sample, card }: Subject): string | undefined {
  return (text ?? sample?.text ?? card?.captions[0])?.trim() || undefined;
}

export function nameOf({ id, sample, row }: Subject): string {
  return row === undefined ? (sample?.id ?? id) : id;
}

/** Of a region. */
export function classOf({ card, row }: Subject, names: readonly string[]): string | undefined {
  return card && row !== undefined ? labelOf(card, row, names) : undefined;
}

export function hasPicture({ sample, card }: Subject): boolean {
  return sample?.photo !== undefined || card !== undefined;
}

/** A region whose photo is at hand. */
export function hasCrop({ sample, card, row }: Subject): boolean {
  const isBoxed = card !== undefined && row !== undefined && row * 4 < card.boxesNorm.length;
  return isBoxed && (sample?.photo ?? card.photo) !== undefined;
}
