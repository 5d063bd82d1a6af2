import { spawn } from 'node:child_process';
import { BoxwoodError } from '../base/errors.ts';
import { hasDisplay } from '../setup/display.js';
import { findProgram } from '../setup/places.js';

export interface Display {
  /** To add to the environment of a program that draws on it. */
  env: NodeJS.ProcessEnv;
  close(): void;
}

/** The user's display, or failing that a virtual one, for screenshots and tests. */
export async function someDisplay(): Promise<Display> {
  if (hasDisplay()) return { env: {}, close: () => {} };
  const xvfb = findProgram('Xvfb');
  if (!xvfb)
    throw new BoxwoodError('unavailable', 'There is no display', {}, { hint: 'Install xvfb to draw without one.' });
  // It picks a free display number and prints it.
  const args = ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'];
  const server = spawn(xvfb, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const number = await new Promise<string>((resolve, reject) => {
    server.stdout.once('data', (line) => resolve(String(line).trim()));
    server.once('error', reject);
    server.once('exit', () => reject(new BoxwoodError('unavailable', 'Xvfb did not start')));
  });
  return { env: { DISPLAY: `:${number}` }, close: () => void server.kill() };
}
