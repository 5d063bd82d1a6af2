// Bundles the engine into the file named on the command line, for run-engine.cjs. A module in the bundle runs only when
// it is first imported, as it would from its source.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build, transform } from 'esbuild';
import { externalPackages } from './engine-bundle.js';
import { packageRoot } from './places.js';

const ENTRY_POINTS = {
  cli: 'core/cli/main.ts',
  operations: 'core/operations/engine-main.ts',
  cuda: 'core/compute/gpu/cuda-main.ts',
  worker: 'core/base/threads/worker.ts',
};

// A worker thread imports its task's module by that module's `import.meta.url`, so these have names of their own.
const taskModules = globSync('core/**/*.ts', { cwd: packageRoot }).filter((file) =>
  /\bdefineTask\b/.test(readFileSync(join(packageRoot, file), 'utf8')),
);
const modules = [...Object.entries(ENTRY_POINTS), ...taskModules.map((file) => [file, file])];

/**
 * A script has no `import.meta`, no `import()` and no top-level await. run-engine.cjs supplies stand-ins.
 * @type {import('esbuild').Plugin}
 */
const asScript = {
  name: 'as-script',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const file = relative(packageRoot, path);
      const options = {
        loader: /** @type {const} */ ('ts'),
        sourcefile: file,
        tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
      };
      let { code } = await transform(readFileSync(path), options);
      code = code.replace(/\bdefineTask\(\s*import\.meta\.url/g, () => `defineTask(${JSON.stringify(file)}`);
      code = code.replace(/(?<!\.)\bimport\((?!\s*"\.)/g, 'importModule(');
      if (Object.values(ENTRY_POINTS).includes(file)) {
        code = `${code.replace(/^(import [^;]+;\n)*/, '$&void (async () => {\n')}})();`;
      }
      return { contents: code };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: packageRoot,
  stdin: {
    resolveDir: packageRoot,
    contents: `
      Object.assign(require('./core/setup/addons.js').knownAddons, addons);
      exports.modules = { ${modules.map(([name, file]) => `'${name}': () => require('./${file}')`).join(', ')} };`,
  },
  write: false,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node22',
  external: externalPackages(),
  define: { 'import.meta.url': 'loaderUrl' },
  banner: { js: "(function (exports, require, importModule, loaderUrl, addons) { 'use strict';" },
  footer: { js: '})' },
  // Less to read at each start. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  plugins: [asScript],
  logLevel: 'error',
});

// esbuild leaves regular expressions as they are, and one wide character makes V8 hold all of the text at two bytes each.
const escaped = outputFiles[0].text.replace(
  /[\u0080-\uffff]/g,
  (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`,
);
mkdirSync(dirname(process.argv[2]), { recursive: true });
writeFileSync(process.argv[2], escaped);
