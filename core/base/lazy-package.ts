import { createRequire } from 'node:module';
import { packageRoot } from '../setup/places.js';

/** A function that returns an npm package, and loads it at the first call. Loading one takes 5 ms or more. */
export function lazyPackage<Package>(name: string): () => Package {
  let loaded: Package | undefined;
  return () => (loaded ??= createRequire(`${packageRoot}/`)(name) as Package);
}
