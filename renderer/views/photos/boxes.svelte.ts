// What the pictures, tables and charts of boxes share.
import type { Boxes } from '../../../core/tools/browsing/image-cards.ts';
import { offerCommands } from '../../state/commands.svelte.ts';

const COLOURS = 7;
/** The one box colour on which black is hard to read. */
const DARK_COLOUR = 4;
const KEPT_COLOUR = 1;
const DROPPED_COLOUR = 5;

/** The box under the pointer, and the one that was clicked. A picture and its table light them together. */
export class BoxFocus {
  hovered = $state<number>();
  selected = $state<number>();

  readonly lit = $derived(this.hovered ?? this.selected);
}

export const overlay = $state({ hidden: false });

/** Call it while a view with boxes initialises. */
export function offerHidingBoxes(): void {
  offerCommands(() => [
    {
      id: 'hide-boxes',
      title: 'Hide the boxes while held',
      shortcut: 'H',
      run: () => (overlay.hidden = !overlay.hidden),
      release: () => (overlay.hidden = false),
    },
  ]);
  $effect(() => () => (overlay.hidden = false));
}

export function boxCountOf({ boxesNorm }: Boxes): number {
  return boxesNorm.length / 4;
}

/** How many of the first boxes are worth drawing boldly: a detector's weak guesses bury the photo. */
export function strongCount(card: Boxes, most: number): number {
  const weak = card.confidences?.findIndex((confidence, _, [best]) => confidence < best / 2) ?? -1;
  return Math.min(most, weak < 0 ? boxCountOf(card) : weak);
}

export function cornersOf({ boxesNorm }: Boxes, row: number): Float32Array {
  return boxesNorm.subarray(row * 4, row * 4 + 4);
}

/** A class keeps its colour everywhere. Boxes without a class are coloured by row. With `kept`, only the cut counts. */
export function coloursOf({ classes }: Boxes, row: number, kept?: number): { colour: string; ink: string } {
  const ofCut = kept === undefined ? undefined : row < kept ? KEPT_COLOUR : DROPPED_COLOUR;
  const index = ofCut ?? Math.abs(classes?.[row] ?? row) % COLOURS;
  return { colour: `var(--box-${index})`, ink: index === DARK_COLOUR ? 'var(--box-ink-light)' : 'var(--box-casing)' };
}

export function className(names: readonly string[], id: number): string {
  return names[id] || `class ${id}`;
}

export function labelOf({ classes }: Boxes, row: number, names: readonly string[]): string {
  return classes?.[row] === undefined ? `box ${row}` : className(names, classes[row]);
}

export function rowsOfClass({ classes = [] }: Boxes, id: number): number[] {
  return classes.flatMap((each, row) => (each === id ? row : []));
}

export function labelColours(label: string): { colour: string; ink: string } {
  const hash = [...label].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65_521, 0);
  return coloursOf({ boxesNorm: new Float32Array() }, hash);
}
