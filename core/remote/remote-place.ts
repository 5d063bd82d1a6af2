// A host, and what to open there. Both are users' text: the host is one argument of ssh, and no shell sees the path.
import { posix } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';

export interface RemotePlace {
  /** As ssh takes it: a name or an alias, perhaps after `user@`. */
  host: string;
  /** Absolute, or from the home folder there. */
  paths: string[];
  /** How Boxwood is called there. The user's own shell command. */
  command?: string;
}

/** ssh would take a leading dash for an option, and puts the name into a ProxyCommand, which a shell runs. */
const HOST = /^(\w[\w.@+-]*@)?(\w[\w.+-]*|\[[\da-f:.]+\])$/i;

export function requireHost(host: string): void {
  if (HOST.test(host)) return;
  const hint = 'Write it as you would after "ssh". A port or a jump host belongs in ~/.ssh/config.';
  throw new BoxwoodError('usage', `${JSON.stringify(host)} is no host name`, {}, { hint });
}

/** As for scp, a colon before any slash ends a host. Undefined for a local path. */
export function splitHost(text: string): { host: string; path: string } | undefined {
  const [, host, path] = /^([^/:[]*\[[^/\]]*\]|[^/:]+):(.*)$/s.exec(text) ?? [];
  return host === undefined ? undefined : { host, path };
}

export function resolveThere(home: string, path: string): string {
  return posix.resolve(home, path.replace(/^~(\/+|$)/, ''));
}
