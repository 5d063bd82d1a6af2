import { afterEach, beforeEach, expect, test, vi } from 'vitest';

let entries, at, listeners, navigation, viewState;

beforeEach(() => {
  [entries, at] = [[null], 0];
  vi.stubGlobal('history', {
    get state() {
      return entries[at];
    },
    pushState: (state) => void (entries = [...entries.slice(0, ++at), state]),
    replaceState: (state) => void (entries[at] = state),
    go: (by) => listeners.popstate({ state: entries[(at += by)] }),
  });
  vi.spyOn(window, 'addEventListener').mockImplementation((name, listener) => (listeners[name] = listener));
});
afterEach(() => void vi.unstubAllGlobals());

/** Loads the page in the same tab. Returns whether it came back to a view. */
async function load() {
  listeners?.beforeunload();
  listeners = {};
  vi.resetModules();
  ({ navigation } = await import('../../../renderer/state/navigation.svelte.ts'));
  ({ viewState } = await import('../../../renderer/state/view-state.svelte.ts'));
  return (await import('../../../renderer/state/browser-history.ts')).followBrowserHistory();
}

const searchView = () => viewState({ query: '', scroll: 0 }, { steps: ['query'] });

test("the browser's Back and Forward walk the page's steps, before a reload and after it", async () => {
  expect(await load()).toBe(false);
  navigation.openDataset('/a');
  Object.assign(searchView(), { query: 'cat', scroll: 300 });
  Object.assign(searchView(), { query: 'dog', scroll: 0 });
  navigation.openJob(7);
  history.go(-2);
  expect({ ...searchView() }).toEqual({ query: 'cat', scroll: 300 });
  searchView().scroll = 20;

  expect(await load()).toBe(true);
  expect([navigation.route.path, { ...searchView() }]).toEqual(['/a', { query: 'cat', scroll: 20 }]);
  expect([navigation.canGoBack, navigation.canGoForward]).toEqual([true, true]);
  navigation.step(1);
  expect(searchView().query).toBe('dog');
  navigation.step(1);
  expect([navigation.route, navigation.canGoForward]).toEqual([{ view: 'job', id: 7 }, false]);
  history.go(-4);
  navigation.step(-1);
  expect([navigation.route.view, at]).toEqual(['home', 0]);
  navigation.openForm('export');
  expect([navigation.canGoForward, entries.length]).toEqual([false, 2]);
});
