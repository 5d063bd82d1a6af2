import { spawn } from 'node:child_process';
import { kernels } from '../../core/native/kernels.ts';
import { recordsAddon } from '../../core/native/records.ts';
import { textAddon } from '../../core/native/text.ts';

/** Starts Node with a cap on all its writable memory, native code's included. Only Linux enforces it. */
export function spawnCapped(mebibytes, args, options) {
  // A compiler would not fit under the cap.
  for (const load of [kernels, recordsAddon, textAddon]) load();
  const script = `ulimit -c 0; ulimit -d ${mebibytes << 10}; exec "$@"`;
  return spawn('sh', ['-c', script, 'sh', process.execPath, ...args], options);
}
