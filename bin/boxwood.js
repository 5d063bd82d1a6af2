#!/usr/bin/env node
// Runs on any Node from 20 up: sets up what is missing, then hands over to the engine's Node.
import { launchCommand, recallLaunch, sourceStamp } from '../core/setup/launch-cache.js';
import { supervise } from '../core/setup/supervise.js';

const args = process.argv.slice(2);

/**
 * @param {string} code
 * @param {string} message
 * @returns {void}
 */
function fail(code, message) {
  if (args.includes('--json')) console.log(JSON.stringify({ error: { code, message } }));
  console.error(`error: ${message}`);
  process.exitCode = 1;
}

try {
  const launch = recallLaunch(sourceStamp()) ?? (await import('../core/setup/engine.js')).ensureEngine();
  const engine = launchCommand(launch, 'cli');
  const env = { ...process.env, ...engine.env, BOXWOOD_LAUNCHER_PID: String(process.pid) };
  const { status, crash } = await supervise(engine.program, [...engine.args, ...args], { env });
  process.exitCode = status;
  if (crash) {
    const cause = crash === 'SIGKILL' ? 'the machine probably ran out of memory' : 'an input is probably damaged';
    fail('engine-crashed', `The engine stopped with ${crash} during "boxwood ${args.join(' ')}": ${cause}.`);
  }
} catch (error) {
  if (args.includes('--verbose')) console.error(error);
  fail('setup-failed', error instanceof Error ? error.message : String(error));
}
