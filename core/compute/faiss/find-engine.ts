import { BoxwoodError } from '../../base/errors.ts';
import type { FaissEngine } from './engine.ts';
import { nativeEngine } from './native-engine.ts';
import { portableEngine } from './portable-engine.ts';

export const ENGINES = { native: nativeEngine, portable: portableEngine };

/** The one that `BOXWOOD_ENGINE` names, or else the first that this machine has. */
export function findEngine(): FaissEngine | undefined {
  const chosen = process.env.BOXWOOD_ENGINE;
  if (!chosen) return nativeEngine() ?? portableEngine();
  if (chosen === 'native' || chosen === 'portable') return ENGINES[chosen]();
  throw new BoxwoodError('usage', `BOXWOOD_ENGINE must be native or portable (got ${JSON.stringify(chosen)})`);
}

export function requireEngine(): FaissEngine {
  const engine = findEngine();
  if (engine) return engine;
  const missing = process.env.BOXWOOD_ENGINE ? `the ${process.env.BOXWOOD_ENGINE} engine` : 'a FAISS library';
  throw new BoxwoodError('unavailable', `only exact indexes work without ${missing}, which is not installed`);
}
