// conda-forge builds Node without its start-up snapshot, so each start compiles Node's own library: 110 ms instead of 35.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFolder } from './steps.js';

/** The built-in modules that every command loads. */
const PRELOADED = ['crypto', 'fs/promises', 'os', 'stream', 'util', 'zlib'];

/**
 * A snapshot for the runtime's Node to start from, unless it cannot make or use one.
 * @param {import('./runtime.js').Runtime} runtime
 * @returns {string | undefined}
 */
export function ensureSnapshot({ node, prefix }) {
  if (!prefix) return undefined;
  const blob = join(prefix, 'boxwood-snapshot', 'node.blob');
  const flags = ['--snapshot-blob', blob];
  ensureFolder(join(prefix, 'boxwood-snapshot'), undefined, (folder) => {
    const script = join(folder, 'preload.cjs');
    mkdirSync(folder);
    writeFileSync(script, PRELOADED.map((name) => `require('node:${name}');\n`).join(''));
    const env = { ...process.env, NODE_OPTIONS: undefined };
    spawnSync(node, [...flags, '--build-snapshot', script], { env });
    if (spawnSync(node, [...flags, script], { env }).status !== 0) rmSync(blob, { force: true });
  });
  return existsSync(blob) ? blob : undefined;
}
