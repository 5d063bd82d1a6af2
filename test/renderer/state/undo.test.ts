import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { navigation } from '../../../renderer/state/navigation.svelte.ts';
import { viewState } from '../../../renderer/state/view-state.svelte.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pause = () => vi.advanceTimersByTime(1000);

function openView() {
  navigation.go({ view: 'home' });
  const view = viewState({ threshold: 0.2, edges: [8], scroll: 0 }, { undoable: ['threshold', 'edges'] });
  return { view, state: navigation.visit.state };
}

test('changes are undone and redone in order, and a scroll is left alone', () => {
  const { view, state } = openView();
  view.threshold = 0.5;
  pause();
  Object.assign(view, { edges: [8, 16], scroll: 90 });
  state.undo();
  expect({ ...view }).toEqual({ threshold: 0.5, edges: [8], scroll: 90 });
  state.undo();
  state.undo();
  expect([view.threshold, state.toUndo]).toEqual([0.2, undefined]);
  state.redo();
  state.redo();
  expect([view.threshold, view.edges, state.toRedo]).toEqual([0.5, [8, 16], undefined]);
});

test('a drag is undone as one, however long it lasts and whatever it moves', () => {
  const { view, state } = openView();
  for (const threshold of [0.3, 0.4, 0.5, 0.6]) {
    Object.assign(view, { threshold, edges: [threshold] });
    vi.advanceTimersByTime(300);
  }
  state.undo();
  expect([view.threshold, view.edges, state.toUndo]).toEqual([0.2, [8], undefined]);
});

test('a change straight after an undo is a step of its own, and ends redo', () => {
  const { view, state } = openView();
  view.threshold = 0.3;
  pause();
  view.threshold = 0.4;
  state.undo();
  view.threshold = 0.9;
  expect(state.toRedo).toBeUndefined();
  state.undo();
  expect(view.threshold).toBe(0.3);
});

test('an equal value is no change', () => {
  const { view, state } = openView();
  view.edges = [8];
  expect(state.toUndo).toBeUndefined();
});

test('each page has its own undo', () => {
  const { view } = openView();
  view.threshold = 0.5;
  expect(openView().state.toUndo).toBeUndefined();
  navigation.step(-1);
  navigation.visit.state.undo();
  expect(view.threshold).toBe(0.2);
});
