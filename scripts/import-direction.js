// A lint rule: imports point one way, from the window and the command line down to the formats.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { packageRoot } from '../core/setup/places.js';

const DOMAIN_LEVEL = 5;
/** @type {Record<string, number>} */
const LEVELS = {
  'core/setup': 0,
  'core/base': 1,
  'core/native': 2,
  'core/parallel': 2,
  'core/formats': 3,
  'core/storage': 4,
  'core/operations': 6,
  'core/workbench': 7,
  'core/cli': 8,
  'core/library': 8,
  electron: 8,
  renderer: 9,
  scripts: 10,
  test: 10,
};

/**
 * @param {string} file
 * @returns {number}
 */
function levelOf(file) {
  const [top, second] = relative(packageRoot, file).split('/');
  return top === 'package.json' ? 0 : (LEVELS[top] ?? LEVELS[`${top}/${second}`] ?? DOMAIN_LEVEL);
}

/**
 * Whether a module and all that it imports can run in a web page.
 * @param {string} file
 * @param {Set<string>} seen
 * @returns {boolean}
 */
function isPure(file, seen = new Set()) {
  if (seen.has(file)) return true;
  seen.add(file);
  const imports = [...readFileSync(file, 'utf8').matchAll(/^import (?!type )[^;]*?from '([^']+)'/gm)];
  return imports.every(([, source]) => source.startsWith('.') && isPure(resolve(dirname(file), source), seen));
}

/**
 * @param {string} importer
 * @param {string} source
 * @param {boolean} typesOnly
 * @returns {string | undefined} What is wrong with the import.
 */
function problemWith(importer, source, typesOnly) {
  const level = levelOf(importer);
  const inRenderer = level === LEVELS.renderer;
  if (!source.startsWith('.')) {
    if (inRenderer && source.startsWith('node:')) return 'The renderer has no Node.';
    const inCore = relative(packageRoot, importer).startsWith('core/');
    return inCore && /^(electron|svelte)(\/|$)/.test(source) ? 'The core knows nothing of the window.' : undefined;
  }
  const target = resolve(dirname(importer), source);
  if (levelOf(target) > level) return 'This imports from a higher layer.';
  if (inRenderer && levelOf(target) < level && !typesOnly && !isPure(target)) {
    return 'The renderer imports only types and pure functions.';
  }
  return undefined;
}

/** @type {import('eslint').Rule.RuleModule} */
export const importDirection = {
  create: (context) => ({
    /** @param {import('eslint').Rule.Node & { source?: { value?: unknown }, importKind?: string }} node */
    'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration'(node) {
      if (typeof node.source?.value !== 'string') return;
      const message = problemWith(context.filename, node.source.value, node.importKind === 'type');
      if (message) context.report({ node, message });
    },
  }),
};
