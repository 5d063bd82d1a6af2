import { beforeEach, expect, test, vi } from 'vitest';

let navigation, viewState, setting;

// The history is one object for the whole page, so each test loads the page's modules anew.
beforeEach(async () => {
  vi.resetModules();
  ({ navigation } = await import('../../../renderer/state/navigation.svelte.ts'));
  ({ viewState } = await import('../../../renderer/state/view-state.svelte.ts'));
  ({ setting } = await import('../../../renderer/state/settings.ts'));
});

const searchView = () => viewState({ query: '', scroll: 0 }, { steps: ['query'] });

test('Back and Forward stop at the ends, and a new page drops what was ahead', () => {
  navigation.openDataset('/a');
  navigation.openJob(7);
  navigation.step(1);
  expect(navigation.route).toEqual({ view: 'job', id: 7 });
  for (let times = 0; times < 3; times++) navigation.step(-1);
  expect([navigation.route.view, navigation.canGoBack, navigation.canGoForward]).toEqual(['home', false, true]);
  navigation.step(1);
  navigation.openForm('export');
  expect(navigation.canGoForward).toBe(false);
  navigation.step(-1);
  expect(navigation.route.path).toBe('/a');
});

test('Back returns to the last query with its scroll position, and a scroll alone is no step', () => {
  navigation.openDataset('/a');
  const { visit } = navigation;
  Object.assign(searchView(), { query: 'cat', scroll: 300 });
  Object.assign(searchView(), { query: 'dog', scroll: 0 });
  expect(navigation.visit).toBe(visit);
  navigation.step(-1);
  expect({ ...searchView() }).toEqual({ query: 'cat', scroll: 300 });
  navigation.step(1);
  expect({ ...searchView() }).toEqual({ query: 'dog', scroll: 0 });
});

test('a dataset opens as it was left, unless a record is asked for', () => {
  navigation.openDataset('/a');
  searchView().scroll = 300;
  navigation.openDataset('/b');
  expect(searchView().scroll).toBe(0);
  navigation.openDataset('/a');
  expect(searchView().scroll).toBe(300);
  navigation.openDataset('/a', 'key');
  expect(searchView().scroll).toBe(0);
});

test("a list of some records leaves the dataset's own state alone", () => {
  navigation.openDataset('/a');
  searchView().scroll = 300;
  navigation.openRecords('/a', { label: 'Tagged blurry', ids: ['1'] });
  searchView().scroll = 20;
  navigation.openDataset('/a');
  expect(searchView().scroll).toBe(300);
});

test('the next launch starts at the last dataset or at home, and never at a form', () => {
  navigation.openDataset('/a');
  navigation.openForm('export');
  expect(setting('page')).toBe('/a');
  navigation.go({ view: 'home' });
  expect(setting('page')).toBeNull();
});

test('the history keeps 200 pages, and the recent list ten datasets, each once', () => {
  for (let index = 0; index < 250; index++) navigation.openDataset(`/${index}`);
  navigation.openDataset('/245');
  expect(navigation.recent.join(' ')).toBe('/245 /249 /248 /247 /246 /244 /243 /242 /241 /240');
  while (navigation.canGoBack) navigation.step(-1);
  expect(navigation.route.path).toBe('/51');
});
