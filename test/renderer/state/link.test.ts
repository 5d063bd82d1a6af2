import { expect, test, vi } from 'vitest';
import { bridge } from '../../../renderer/state/bridge.ts';

test('the page catches up each time the link comes back, and a late first status does not undo an event', async () => {
  let emit;
  Object.assign(bridge, {
    shell: 'ssh',
    on: (_, listener) => (emit = listener),
    call: async () => ({ value: { state: 'connecting', host: 'lab' } }),
  });
  const { link } = await import('../../../renderer/state/link.svelte.ts');
  const onreturn = vi.fn();
  const watching = link.watch(onreturn);
  emit({ state: 'open', host: 'lab' });
  await watching;
  expect([link.status.state, link.host, onreturn.mock.calls.length]).toEqual(['open', 'lab', 0]);
  for (const state of ['open', 'lost', 'lost', 'open', 'failed', 'connecting', 'open']) emit({ state });
  expect(onreturn).toHaveBeenCalledTimes(2);
});
