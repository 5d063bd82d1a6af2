#!/usr/bin/env node
// Runs on any Node from 20 up: sets up what is missing, then hands over to the engine's Node.
import { LastWords } from '../core/base/last-words.js';
import { launchCommand, recallLaunch, sourceStamp } from '../core/setup/launch-cache.js';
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

try {
  const launch = recallLaunch(sourceStamp()) ?? (await setUp());
  const engine = launchCommand(launch, 'cli');
  const env = { ...process.env, ...engine.env, BOXWOOD_LAUNCHER_PID: String(process.pid) };
  const words = new LastWords((text) => process.stderr.write(text));
  const { status, crash } = await supervise(engine.program, [...engine.args, ...args], {
    env,
    hear: (text) => words.hear(text),
  });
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
} catch (error) {
  if (args.includes('--verbose')) console.error(error);
  fail('setup-failed', error instanceof Error ? error.message : String(error));
}
