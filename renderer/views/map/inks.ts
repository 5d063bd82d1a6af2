import { CATEGORY_COLOURS, RAMP_STEPS, type LegendEntry } from '../../../core/tools/browsing/map/colouring.ts';
import type { Inks, Rgb } from './painter.ts';

/** Each entry's colour, as CSS. A ramp of few steps still runs from end to end. */
export function coloursOf(entries: readonly LegendEntry[]): string[] {
  const steps = entries.filter(({ kind }) => kind === 'ramp').length;
  return entries.map(({ kind }, at) => {
    if (kind === 'ramp') return `var(--ramp-${Math.round((at * (RAMP_STEPS - 1)) / (steps - 1 || 1))})`;
    return kind === 'category' ? `var(--map-${at % CATEGORY_COLOURS})` : `var(--map-${kind})`;
  });
}

/** A canvas cannot read CSS variables, so they are resolved on an element. */
export function inksOf(element: HTMLElement, entries: readonly LegendEntry[] | undefined): Inks {
  const resolve = (colour: string): Rgb => {
    element.style.color = colour;
    return (getComputedStyle(element).color.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
  };
  return {
    background: resolve('var(--bg)'),
    faint: resolve('var(--control)'),
    casing: resolve('var(--text)'),
    entries: (entries ? coloursOf(entries) : ['var(--map-other)']).map(resolve),
  };
}
