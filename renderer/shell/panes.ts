/** Moves the focus to the next element marked `data-pane`, and there to its list if it has one. */
export function focusPane(by: -1 | 1): void {
  const panes = [...document.querySelectorAll<HTMLElement>('[data-pane]')];
  // The inspector lies inside the main pane.
  const current = panes.findLastIndex((pane) => pane.contains(document.activeElement));
  const pane = panes[(Math.max(current, by < 0 ? 0 : -1) + by + panes.length) % panes.length];
  const own = [...pane.querySelectorAll<HTMLElement>('[aria-current], [role=listbox], [role=grid]')].find(
    (element) => element.closest('[data-pane]') === pane,
  );
  (own ?? pane).focus();
}

export function focusSearch(): boolean {
  const field = document.querySelector<HTMLInputElement>('main input[type=search]');
  field?.focus();
  field?.select();
  return field !== null;
}
