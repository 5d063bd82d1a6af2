// Bundles the engine into the folder named on the command line.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { findDependency } from './dependencies.js';
import { externalPackages } from './engine-bundle.js';
import { ENGINES, TASKS } from './entry-points.js';
import { packageRoot } from './places.js';

const outdir = process.argv[2];

await build({
  absWorkingDir: packageRoot,
  entryPoints: { ...ENGINES, ...TASKS },
  outdir,
  bundle: true,
  // One CommonJS file for each entry point. As ES modules split into shared chunks, a command took a third longer.
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  platform: 'node',
  target: 'node22',
  external: externalPackages(),
  define: { 'process.env.BOXWOOD_BUNDLED': 'true', 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  // Less to read at each start. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  logLevel: 'error',
});

// The bundle lies in the cache, from where Node would not find the packages.
for (const name of externalPackages()) {
  const folder = findDependency(name);
  const link = join(outdir, 'node_modules', name);
  mkdirSync(dirname(link), { recursive: true });
  if (folder) symlinkSync(folder, link);
}
