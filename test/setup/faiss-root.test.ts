import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { libraryFolder } from '../../core/setup/compiler.js';
import { packageRoot } from '../../core/setup/places.js';
import { ensureRuntime } from '../../core/setup/runtime.js';
import { ensureCompiler } from '../../core/setup/toolchain.js';
import { borrowCache, succeed } from '../shipping/support.ts';
import { tempFolder } from '../support/files.ts';
import { need } from '../support/prerequisites.ts';

test('FAISS_ROOT needs only the headers and the shared library of FAISS, which may be in lib64', (context) => {
  const { prefix } = ensureRuntime();
  need(context, prefix && process.platform === 'linux', 'libfaiss comes from conda, and OpenMP’s header from g++');
  const root = tempFolder();
  for (const name of ['include', 'lib64']) mkdirSync(join(root, name));
  symlinkSync(join(prefix, 'include/faiss'), join(root, 'include/faiss'));
  // Unoptimised, it compiles in half the time.
  writeFileSync(join(root, 'cxx'), `#!/bin/sh\nexec '${ensureCompiler()}' "$@" -O0\n`, { mode: 0o755 });
  const env = { ...process.env, BOXWOOD_HOME: borrowCache(tempFolder()), FAISS_ROOT: root, CXX: join(root, 'cxx') };
  const program = "console.log((await import('./core/native/faiss.ts')).faissAddon().version)";
  const load = () => succeed([process.execPath, '--input-type=module', '-e', program], { cwd: packageRoot, env });
  expect(load).toThrow('has no shared libfaiss');

  const libraries = libraryFolder(prefix, 'faiss');
  for (const name of readdirSync(libraries)) symlinkSync(join(libraries, name), join(root, 'lib64', name));
  expect(load()).toEqual({ stdout: '1.7.4\n', stderr: expect.stringContaining('Compiling the FAISS backend') });

  for (const name of readdirSync(libraries).filter((file) => file.startsWith('libfaiss'))) {
    rmSync(join(root, 'lib64', name));
    writeFileSync(join(root, 'lib64', name), 'damaged');
  }
  expect(load).toThrow(`The libfaiss in ${root} does not load: ${root}/lib64/libfaiss`);
});
