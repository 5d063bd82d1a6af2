import { createRequire } from 'node:module';
import { ADDONS } from '../setup/addons.js';

type AddonName = keyof typeof ADDONS;

/** The addons' files, from the launcher. Code that runs without it, as in tests, gets them from set-up. */
const files = JSON.parse(process.env.BOXWOOD_ADDONS ?? '{}') as Partial<Record<AddonName, string>>;

/** A function that returns the addon, and loads it at the first call. */
export function addonLoader<Addon>(name: AddonName): () => Addon {
  let loaded: Addon | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(files[name] ?? ADDONS[name]()) as Addon);
}
