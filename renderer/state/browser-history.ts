// Keeps the browser's history in step with the page's. Each entry holds its view, which a reload comes back to.
import { navigation, type Route } from './navigation.svelte.ts';
import { picking } from './picking.svelte.ts';
import { VisitState } from './visit.svelte.ts';

const ENTRY_VERSION = 1;
/** Scrolling changes a view many times a second, and browsers ration changes to the history. */
const SAVE_AFTER_MS = 500;

interface Entry {
  version: number;
  position: number;
  length: number;
  /** The route and the view's values, as JSON. */
  view: string;
}

/** Returns whether the tab was showing a view already, as before a reload. */
export function followBrowserHistory(): boolean {
  let timer: number | undefined;

  const write = (how: 'pushState' | 'replaceState'): void => {
    clearTimeout(timer);
    timer = undefined;
    const { position, length, route, visit } = navigation;
    const view = JSON.stringify([route, visit.state.values()]);
    try {
      history[how]({ version: ENTRY_VERSION, position, length, view } satisfies Entry, '');
    } catch {
      // Past its ration Safari throws. Entries know their positions, so Back only skips this one.
    }
  };
  const flush = (): void => void (timer !== undefined && write('replaceState'));
  const arrive = (entry: Entry | null): boolean => {
    if (entry?.version !== ENTRY_VERSION) return false;
    const [route, values] = JSON.parse(entry.view) as [Route, Record<string, unknown>];
    // Only the entry that was last in sight knows how many came after it.
    const length = navigation.mirror ? navigation.length : entry.length;
    navigation.arrive(entry.position, { route, state: new VisitState(values) }, length);
    return true;
  };

  const isResumed = arrive(history.state);
  if (!isResumed) write('replaceState');
  navigation.mirror = {
    leaving: flush,
    added: () => write('pushState'),
    changed: () => void (timer ??= window.setTimeout(flush, SAVE_AFTER_MS)),
    step: (by) => (flush(), history.go(by)),
  };
  window.addEventListener('popstate', ({ state }) => arrive(state) && picking.end([]));
  window.addEventListener('beforeunload', flush);
  return isResumed;
}
