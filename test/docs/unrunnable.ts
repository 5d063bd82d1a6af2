// What the manual prints but examples.test.ts cannot run. names.test.ts still checks that its commands and flags exist.

/** A pattern for a shell command or for a whole block of another language, and the reason. */
export const UNRUNNABLE = [
  [/^npm test\b/, 'it would run this test again'],
  [/^npm run bench\b/, 'a benchmark takes minutes, and needs the machine to itself'],
  [/boxwood serve\b/, 'it runs until it is stopped; test/remote starts it in each of these ways'],
  [/^boxwood open gpu-server:/, 'it needs a server; test/e2e/ssh.test.ts starts an sshd for it'],
  [/gpu-kit/, 'it is for another machine; test/shipping/gpu-kit.test.ts packs and runs the kit'],
  [/^npm run fuzz(?!.*--cases)/, 'it runs for minutes'],
  [/unsplit\(hvd\)/, "it needs UNITER's code; test/data/plans/loader.test.ts does the same with a stand-in"],
];

export const isRunnable = (code) => !UNRUNNABLE.some(([pattern]) => pattern.test(code));
