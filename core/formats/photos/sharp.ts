// sharp, loaded on first use and set up for photos from anywhere.
import { createRequire } from 'node:module';
import type Sharp from 'sharp';
import { packageRoot } from '../../setup/places.js';

let library: typeof Sharp | undefined;

export function loadSharp(): typeof Sharp {
  if (!library) {
    // Required, not imported, so that a bundle leaves the native package where it is.
    library = createRequire(`${packageRoot}/`)('sharp') as typeof Sharp;
    library.cache(false);
    library.concurrency(1);
    library.block({ operation: ['VipsForeignLoadSvg'] });
  }
  return library;
}

export function sharp(bytes: Buffer, options?: Parameters<typeof Sharp>[1]): ReturnType<typeof Sharp> {
  return loadSharp()(bytes, options);
}
