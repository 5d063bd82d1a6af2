// Preloaded by large.bench.ts. A SIGTERM waits for the event loop, so its longest pause is the worst moment for one.
if (require('node:worker_threads').isMainThread) {
  let [last, longest] = [performance.now(), 0];
  const note = () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)]);
  setInterval(note, 20).unref();
  process.on('exit', () => require('node:fs').appendFileSync(process.env.BOXWOOD_BENCH_PAUSES, `${note()[1]}\n`));
}
