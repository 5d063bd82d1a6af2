// The line with which `boxwood serve --stdio` begins. Whatever a login script has printed before it is skipped.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const GREETING_MARK = 'BOXWOOD-SERVER ';

/** Every later version must be able to read these. */
export interface Greeting {
  version: string;
  /** A hash of the sources. A page fits only the workbench that it was built with. */
  build: string;
  home: string;
}

export function greetingOf(bundle: string): Greeting {
  const { version, sourceHash } = JSON.parse(readFileSync(join(bundle, 'package.json'), 'utf8'));
  return { version, build: sourceHash, home: homedir() };
}
