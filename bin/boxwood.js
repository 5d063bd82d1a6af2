#!/usr/bin/env node
// Runs on any Node from 20 up: sets up what is missing, then hands over to the engine's Node.
import { ensureEngine } from '../core/setup/engine.js';
import { engineScript } from '../core/setup/engine-bundle.js';
import { snapshotFlags } from '../core/setup/startup-snapshot.js';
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
  const runtime = ensureEngine();
  const engine = engineScript('cli');
  const env = { ...process.env, ...engine.env, BOXWOOD_NODE: runtime.node };
  const { status, crash } = await supervise(runtime.node, [...snapshotFlags(runtime), engine.script, ...args], { env });
  process.exitCode = status;
  if (crash) {
    const cause = crash === 'SIGKILL' ? 'the machine probably ran out of memory' : 'an input is probably damaged';
    fail('engine-crashed', `The engine stopped with ${crash} during "boxwood ${args.join(' ')}": ${cause}.`);
  }
} catch (error) {
  if (args.includes('--verbose')) console.error(error);
  fail('setup-failed', error instanceof Error ? error.message : String(error));
}
