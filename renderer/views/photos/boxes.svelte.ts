// What the pictures, tables and charts of boxes share.
import type { Boxes } from '../../../core/tools/browsing/image-cards.ts';
import { offerCommands } from '../../state/commands.svelte.ts';

const COLOURS = 7;
/** The one box colour on which black is hard to read. */
const DARK_COLOUR = 4;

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

export function cornersOf({ boxesNorm }: Boxes, row: number): Float32Array {
  return boxesNorm.subarray(row * 4, row * 4 + 4);
}

/** A class keeps its colour everywhere. Boxes without a class are coloured by row. */
export function coloursOf({ classes }: Boxes, row: number): { colour: string; ink: string } {
  const index = Math.abs(classes?.[row] ?? row) % COLOURS;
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
