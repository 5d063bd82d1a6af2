import type { Context } from '../base/context.ts';
import { toBoxwoodError } from '../base/errors.ts';
import type { Channel, Reply, Request } from './protocol.ts';

const PROGRESS_EVERY_MS = 100;

type ServerChannel = Channel<Reply, Request>;

/** Answers each request with what `work` returns or throws. Requests may overlap. */
export function serve(channel: ServerChannel, work: (name: string, input: unknown, context: Context) => unknown): void {
  const running = new Map<number, AbortController>();
  channel.onMessage(async (request) => {
    const { id } = request;
    if (request.type === 'cancel') return running.get(id)?.abort();
    const cancellation = new AbortController();
    running.set(id, cancellation);
    try {
      const value = await work(request.name, request.input, contextFor(channel, id, cancellation.signal));
      channel.send({ type: 'done', id, value });
    } catch (error) {
      channel.send({ type: 'failed', id, error: toBoxwoodError(error).toData() });
    }
    running.delete(id);
  });
}

function contextFor(channel: ServerChannel, id: number, signal: AbortSignal): Context {
  const stages = new Set<string>();
  let lastSent = 0;
  return {
    signal,
    progress(progress) {
      // A stage's first report is always sent, since a download may make no other.
      if (stages.has(progress.stage) && performance.now() - lastSent < PROGRESS_EVERY_MS) return;
      stages.add(progress.stage);
      lastSent = performance.now();
      channel.send({ type: 'progress', id, progress });
    },
    warn: (message) => channel.send({ type: 'warning', id, message }),
  };
}

/** The link to the process that started this one with `spawnEngine`. This process ends when the link does. */
export function parentChannel(): ServerChannel {
  process.on('disconnect', () => process.exit());
  // Ctrl-C and a terminal's hang-up reach the whole process group, but the parent decides what stops.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});
  return {
    send: (reply) => process.send?.(reply, () => {}),
    onMessage: (listener) => process.on('message', listener),
  };
}
