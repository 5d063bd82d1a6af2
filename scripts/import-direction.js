// A lint rule: imports follow the order of the folders, and no chain of them leads back to where it began.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import ts from 'typescript';

/** @typedef {{ root: string, layers: string[] }} Project */
/** @typedef {{ source: string, typesOnly: boolean }} Import */

/** What a module of the core may import, and still run in a web page. */
const PAGE_PACKAGES = ['msgpackr/pack'];

/** @type {Map<string, string[]>} */
const importsByFile = new Map();

/**
 * The files of the project that a file imports, whether for types, for values or on demand.
 * @param {string} file
 * @returns {string[]}
 */
function importedFiles(file) {
  const known = importsByFile.get(file);
  if (known) return known;
  const files = (existsSync(file) ? ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles : [])
    .filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => resolve(dirname(file), fileName));
  importsByFile.set(file, files);
  return files;
}

/**
 * @param {string} from
 * @param {string} to
 * @param {(file: string) => boolean} mayPass
 * @param {Set<string>} seen
 * @returns {string[] | undefined} A chain of imports, with both of its ends.
 */
function chainBetween(from, to, mayPass, seen = new Set()) {
  if (from === to) return [to];
  if (seen.has(from) || !mayPass(from)) return undefined;
  seen.add(from);
  for (const next of importedFiles(from)) {
    const rest = chainBetween(next, to, mayPass, seen);
    if (rest) return [from, ...rest];
  }
  return undefined;
}

/**
 * @param {string} file
 * @param {Project} project
 * @returns {number} -1 for a folder that is not listed.
 */
function layerOf(file, { root, layers }) {
  const path = relative(root, file);
  return layers.findIndex((layer) =>
    layer.endsWith('/**') ? path.startsWith(layer.slice(0, -2)) : dirname(path) === layer,
  );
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
  return imports.every(([, source]) =>
    source.startsWith('.') ? isPure(resolve(dirname(file), source), seen) : PAGE_PACKAGES.includes(source),
  );
}

/**
 * @param {string} importer
 * @param {Import} imported
 * @param {Project} project
 * @returns {string | undefined} What is wrong with the import.
 */
function problemWith(importer, { source, typesOnly }, project) {
  /** @type {(file: string, folder: string) => boolean} */
  const isIn = (file, folder) => relative(project.root, file).startsWith(`${folder}/`);
  if (!source.startsWith('.')) {
    if (isIn(importer, 'renderer') && source.startsWith('node:')) return 'The renderer has no Node.';
    const isWindow = /^(electron|svelte)(\/|$)/.test(source);
    return isIn(importer, 'core') && isWindow ? 'The core knows nothing of the window.' : undefined;
  }
  const target = resolve(dirname(importer), source);
  if (target === resolve(project.root, 'package.json')) return undefined;
  const [own, other] = [layerOf(importer, project), layerOf(target, project)];
  if (other < 0) return 'This imports from a folder that scripts/layers.js does not list.';
  if (other > own)
    return `${project.layers[own]} may not import from ${project.layers[other]}, which is listed after it.`;
  // A cycle that leaves the folder has an import that points up, and is reported there.
  const cycle = chainBetween(target, importer, (file) => layerOf(file, project) === own);
  if (cycle)
    return `This closes a cycle: ${[importer, ...cycle].map((file) => relative(project.root, file)).join(' → ')}`;
  if (isIn(importer, 'renderer') && !isIn(target, 'renderer') && !typesOnly && !isPure(target)) {
    return 'The renderer imports only types and pure functions.';
  }
  return undefined;
}

/**
 * @param {Project} project
 * @returns {import('eslint').Rule.RuleModule}
 */
export function importDirection(project) {
  return {
    create(context) {
      // An editor lints a file again after it has changed.
      importsByFile.delete(context.filename);
      if (layerOf(context.filename, project) < 0) {
        return { Program: (node) => context.report({ node, message: 'List this folder in scripts/layers.js.' }) };
      }
      return {
        /** @param {import('eslint').Rule.Node & { source?: { value?: unknown }, importKind?: string }} node */
        'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType'(node) {
          const source = node.source?.value;
          if (typeof source !== 'string') return;
          const typesOnly = node.importKind === 'type' || String(node.type) === 'TSImportType';
          const message = problemWith(context.filename, { source, typesOnly }, project);
          if (message) context.report({ node, message });
        },
      };
    },
  };
}
