import { BoxwoodError } from '../../base/errors.ts';
import type { FaissBackend } from './backend.ts';
import { nativeBackend } from './native-backend.ts';
import { portableBackend } from './portable-backend.ts';

const BACKENDS = { native: nativeBackend, portable: portableBackend };

/** The one that `BOXWOOD_ENGINE` names, or else the first that this machine has. */
export function findBackend(): FaissBackend | undefined {
  const chosen = process.env.BOXWOOD_ENGINE;
  if (!chosen) return nativeBackend() ?? portableBackend();
  if (chosen === 'native' || chosen === 'portable') return BACKENDS[chosen]();
  throw new BoxwoodError('usage', `BOXWOOD_ENGINE must be native or portable (got ${JSON.stringify(chosen)})`);
}

export function requireBackend(): FaissBackend {
  const backend = findBackend();
  if (backend) return backend;
  const missing = process.env.BOXWOOD_ENGINE ? `the ${process.env.BOXWOOD_ENGINE} backend` : 'a FAISS library';
  throw new BoxwoodError('unavailable', `only exact indexes work without ${missing}, which is not installed`);
}
