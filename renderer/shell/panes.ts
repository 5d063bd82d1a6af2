import { untilSettled } from '../state/settled.ts';

/** Moves the focus to the next element marked `data-pane`, and there to its list if it has one. */
export function focusPane(by: -1 | 1): void {
  const panes = [...document.querySelectorAll<HTMLElement>('[data-pane]')];
  // The inspector lies inside the main pane.
  const current = panes.findLastIndex((pane) => pane.contains(document.activeElement));
  const pane = panes[(Math.max(current, by < 0 ? 0 : -1) + by + panes.length) % panes.length];
  focusIn(pane);
}

/** After a jump. The page's list comes later than the page, and gets the focus unless something has taken it since. */
export async function focusPage(): Promise<void> {
  const page = document.querySelector('main');
  if (!page || page.contains(document.activeElement)) return;
  page.focus();
  await untilSettled();
  if (document.activeElement === page) focusIn(page);
}

function focusIn(pane: HTMLElement): void {
  const own = ['[role=listbox], [role=grid]', '[aria-current]', 'form :is(input, select)']
    .flatMap((selector) => [...pane.querySelectorAll<HTMLElement>(selector)])
    .find((element) => element.closest('[data-pane]') === pane);
  (own ?? pane).focus();
}

export function focusSearch(): boolean {
  const field = document.querySelector<HTMLInputElement>('main input[type=search]');
  field?.focus();
  field?.select();
  return field !== null;
}
