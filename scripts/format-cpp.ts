// Runs clang-format on the C++ among the given files and folders. With --check it only names what would change.
import { format } from '@wasm-fmt/clang-format';
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({ options: { check: { type: 'boolean' } }, allowPositionals: true });
const style = readFileSync(join(import.meta.dirname, '../.clang-format'), 'utf8');

function sourcesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return /\.(cc|h)$/.test(path) ? [path] : [];
  const exclude = ['**/node_modules', 'dist'];
  return globSync('**/*.{cc,h}', { cwd: path, exclude }).map((name) => join(path, name));
}

for (const path of positionals.flatMap(sourcesAt)) {
  const source = readFileSync(path, 'utf8');
  const formatted = format(source, 'source.cc', style);
  if (formatted === source) continue;
  if (values.check) {
    console.error(`${path} is not formatted. Run: npm run format`);
    process.exitCode = 1;
  } else writeFileSync(path, formatted);
}
