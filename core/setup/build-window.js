// Bundles the window into the folder named on the command line.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { build } from 'vite';
import { packageRoot } from './places.js';

const [outDir, sourceHash] = process.argv.slice(2);
// Tests set NODE_ENV, and would otherwise cache a development build.
process.env.NODE_ENV = 'production';

/** The command line sets `BOXWOOD_ROOT`. An app that is started by its icon finds the package among its resources. */
const APP_ROOT = "process.env.BOXWOOD_ROOT ??= process.resourcesPath + '/boxwood';";

await build({
  configFile: false,
  logLevel: 'warn',
  root: join(packageRoot, 'renderer'),
  plugins: [svelte({ configFile: false })],
  build: {
    outDir: join(outDir, 'page'),
    target: 'esnext',
    modulePreload: false,
    reportCompressedSize: false,
    // core/remote/page.ts joins the script and the styles into one file.
    chunkSizeWarningLimit: Infinity,
    rolldownOptions: {
      input: join(packageRoot, 'renderer/main.ts'),
      output: { entryFileNames: 'index.js', assetFileNames: 'index[extname]' },
    },
  },
});

// One at a time, because a sandboxed preload script cannot load a shared chunk.
for (const [name, intro] of Object.entries({ main: APP_ROOT, preload: '' })) {
  await build({
    configFile: false,
    logLevel: 'warn',
    root: packageRoot,
    // ws would take the bundler's stubs for its optional addons.
    define: {
      'process.env.BOXWOOD_BUNDLED': 'true',
      'process.env.WS_NO_BUFFER_UTIL': 'true',
      'process.env.WS_NO_UTF_8_VALIDATE': 'true',
    },
    ssr: { noExternal: true, external: ['electron'] },
    build: {
      ssr: `electron/${name}.ts`,
      outDir,
      emptyOutDir: false,
      rolldownOptions: { output: { format: 'cjs', entryFileNames: `${name}.cjs`, intro } },
    },
  });
}

copyFileSync(join(packageRoot, 'electron/icon.png'), join(outDir, 'icon.png'));
const { version, description } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
const manifest = {
  name: 'boxwood',
  productName: 'Boxwood',
  desktopName: 'boxwood.desktop',
  version,
  sourceHash,
  description,
  author: 'The Boxwood contributors',
  main: 'main.cjs',
};
writeFileSync(join(outDir, 'package.json'), JSON.stringify(manifest));
