#!/usr/bin/env node
// Runs on any Node from 20 up: sets up what is missing, then hands over to the engine's Node.
import { LastWords } from '../core/base/last-words.js';
import { lastLaunch, launchCommand, sourceStamp } from '../core/setup/launch-cache.js';
import { supervise } from '../core/setup/supervise.js';

const args = process.argv.slice(2);

/**
 * @param {string} code
 * @param {string} message
 * @param {string} [hint]
 * @returns {void}
 */
function fail(code, message, hint) {
  if (args.includes('--json')) console.log(JSON.stringify({ error: { code, message, place: {}, hint } }));
  console.error(`error: ${message}${hint ? `\n${hint}` : ''}`);
  process.exitCode = 1;
}

/** @returns {Promise<import('../core/setup/launch-cache.js').Launch>} */
async function setUp() {
  const { hasDisplay } = await import('../core/setup/display.js');
  const { ensureEngine } = await import('../core/setup/engine.js');
  const electron = args.length === 0 && hasDisplay();
  return ensureEngine({ electron, page: electron || args[0] === 'serve' });
}

/**
 * The engine starts while `isCurrent` is asked, and does nothing until it gets a byte. Without one it leaves.
 * @param {import('../core/setup/launch-cache.js').Launch} launch
 * @param {() => boolean} isCurrent
 * @returns {Promise<boolean>} Whether the command has ended.
 */
async function runEngine(launch, isCurrent) {
  const engine = launchCommand(launch, 'cli');
  const env = { ...process.env, ...engine.env, BOXWOOD_LAUNCHER_PID: String(process.pid) };
  const words = new LastWords((text) => process.stderr.write(text));
  let mayRun = false;
  const { status, crash, wasStopped } = await supervise(engine.program, [...engine.args, ...args], {
    env,
    attend(channel) {
      // An engine that dies before it reads resets the channel. Its status says more.
      channel.on('error', () => {});
      channel.setEncoding('utf8').on('data', (text) => words.hear(text));
      try {
        mayRun = isCurrent();
      } finally {
        channel.end(mayRun ? '\n' : '');
      }
    },
  });
  if (!mayRun && !wasStopped) return false;
  process.exitCode = status;
  const shortage = words.end(crash);
  if (shortage) {
    fail(shortage.code, shortage.message, shortage.hint);
    if (args.includes('--verbose')) console.error(words.printed);
  } else if (crash) {
    const cause =
      crash === 'SIGKILL' ? 'it was killed, or the machine ran out of memory' : 'an input is probably damaged';
    fail('engine-crashed', `The engine stopped with ${crash} during "boxwood ${args.join(' ')}": ${cause}.`);
  }
  return true;
}

try {
  const last = lastLaunch();
  const hasEnded = last && (await runEngine(last, () => last.stamp === sourceStamp()));
  if (!hasEnded) await runEngine(await setUp(), () => true);
} catch (error) {
  if (args.includes('--verbose')) console.error(error);
  fail('setup-failed', error instanceof Error ? error.message : String(error));
}
