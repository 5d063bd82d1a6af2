import { beforeEach, expect, test } from 'vitest';
import { matching } from '../../../core/workbench/folder-entries.ts';
import { Picker } from '../../../renderer/picker/picker.svelte.ts';
import { afterTyping, pastedPath, shortened, trailTo } from '../../../renderer/picker/typed-path.ts';
import { bridge } from '../../../renderer/state/bridge.ts';
import { loadSettings, setting } from '../../../renderer/state/settings.ts';
import { mount, settle } from '../effects.svelte.ts';

const FOLDERS = {
  '/home/me': ['data/', 'docs/', '.ssh/', 'notes.txt'],
  '/home/me/data': ['train-1.tar', 'train-2.tar', 'val-1.tar', 'recipe.json', 'old.json.bak', 'photos/'],
  '/home/me/data/photos': Array.from({ length: 50 }, (_, index) => `${index}.jpg`),
};
const MOST_SENT = 10;
let asked;

beforeEach(() => {
  loadSettings({});
  asked = [];
  bridge.call = async (name, { path, filter, hidden }) => {
    if (name !== 'files.list') return {};
    asked.push(path + filter);
    const folder = path.replace('~', '/home/me').replace(/\/$/, '');
    if (folder === '/hung') return new Promise(() => {});
    const all = (FOLDERS[folder] ?? []).map((each) => ({
      name: each.replace('/', ''),
      kind: each.endsWith('/') ? 'folder' : 'file',
    }));
    const found = matching(all, filter, hidden);
    const problem = FOLDERS[folder] ? undefined : { reason: 'no such file or folder', isMissing: true };
    return { value: { folder, entries: found.slice(0, MOST_SENT), total: found.length, reading: 'done', problem } };
  };
});

async function open(request) {
  const ends = [];
  const places = { home: '/home/me', working: '/home/me' };
  const { value: picker } = mount(() => new Picker(request, places, (paths) => ends.push(paths)));
  const type = (text) => (picker.type(text), settle().then(settle));
  await settle();
  return { picker, ends, type, names: () => picker.view.entries.map(({ name }) => name) };
}

test('typed and pasted text becomes a path', () => {
  expect(['~/data//', '~/data/~/', '~/data/~', '~/data/a/'].map((typed) => afterTyping('~/data/', typed))).toEqual([
    '/',
    '~/',
    '~/data/~',
    '~/data/a/',
  ]);
  expect(["'/a b/c'\n", '~/x', 'train', '/a\n/b'].map(pastedPath)).toEqual(['/a b/c', '~/x', undefined, undefined]);
  expect(['/home/me/a', '/home/merlin'].map((path) => shortened(path, '/home/me'))).toEqual(['~/a', '/home/merlin']);
  expect(trailTo('/a/b')).toEqual(['/', '/a', '/a/b']);
});

test('a small folder is filtered without asking again, and a large one is asked once for many keys', async () => {
  const { picker, type, names } = await open({ pick: 'file' });
  await type('~/d');
  expect([names(), asked]).toEqual([['data', 'docs'], ['~/']]);
  await type('~/.');
  expect(names()).toContain('.ssh');
  await type('~/data/photos/');
  asked = [];
  for (const text of ['4', '49', '49.']) picker.type(`~/data/photos/${text}`);
  await picker.view.settled();
  expect([names(), asked]).toEqual([['49.jpg'], ['~/data/photos/49.']]);
  await type('/hung/');
  await type('~/');
  expect(names()).toEqual(['data', 'docs', 'notes.txt']);
});

test('Tab completes as a shell does, Enter opens a folder and then chooses it, and its place is remembered', async () => {
  const { picker, ends, type } = await open({ pick: 'folder' });
  await type('~/da');
  await picker.complete();
  expect(picker.view.text).toBe('~/data/');
  await type('~/data/pho');
  await picker.enter(false);
  expect([picker.view.text, ends]).toEqual(['~/data/photos/', []]);
  await picker.enter(false);
  expect([ends, setting('places')]).toEqual([[['/home/me/data/photos']], ['/home/me/data']]);

  const files = await open({ pick: 'file' });
  await files.type('~/data/tr');
  await files.picker.complete();
  expect(files.picker.view.text).toBe('~/data/train-');
});

test('a pasted path is taken as it is, or not at all', async () => {
  const { picker, ends, type } = await open({ pick: 'file' });
  picker.type('/home/me/data/old.json');
  await picker.enter(false);
  await type('/gone/');
  await picker.enter(false);
  picker.type('/home/me/data/photos/4.jpg');
  await picker.enter(false);
  expect(ends).toEqual([['/home/me/data/photos/4.jpg']]);
});

test('several files are chosen across filters, and never across folders', async () => {
  const { picker, ends, type } = await open({ pick: 'file', many: true });
  picker.markAll();
  await type('~/data/train');
  picker.step(1, true);
  await type('~/data/val');
  picker.markAll();
  expect(picker.action.label).toBe('Choose 3 files');
  await picker.enter(false);
  expect(ends).toEqual([['train-1.tar', 'train-2.tar', 'val-1.tar'].map((name) => `/home/me/data/${name}`)]);
});

test("a new file's name asks before it replaces, and is never completed to another file's", async () => {
  const { picker, ends, type } = await open({ pick: 'new-file', name: 'recipe.json' });
  await type('~/data/');
  await picker.enter(true);
  expect([picker.toReplace, ends]).toEqual(['/home/me/data/recipe.json', []]);
  for (const [name, complaint] of [
    ['photos', 'photos is a folder. Choose another name.'],
    ['/gone/a.json', 'There is no folder /gone.'],
  ]) {
    picker.rename(name);
    await picker.enter(true);
    expect(picker.complaint).toBe(complaint);
  }
  await type('~/data/old.json');
  await picker.enter(false);
  expect(ends).toEqual([['/home/me/data/old.json']]);
});
