// boxwood.json: our own facts about an output. Python ignores the file, and nothing else is needed to read the data.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { at, BoxwoodError } from '../base/errors.ts';
import { isFile } from '../base/files.ts';
import { VERSION } from '../base/version.ts';
import { readPlainJsonFile } from '../formats/json/json-file.ts';
import { PROVENANCE_FILE } from './layouts.ts';
import { Links, makeLinks, parseLinks, type Link } from './links.ts';

export { PROVENANCE_FILE };
const FORMAT_VERSION = 1;

export interface Provenance<Options = Record<string, unknown>> {
  formatVersion: number;
  kind: string;
  createdBy: string;
  /** Absolute paths. */
  sources: string[];
  options: Options;
  /** One for each path among the sources and the options. */
  links: Link[];
}

/** `carried` are links to what an earlier output read and this one takes over, from `Links.carried`. */
export function writeProvenance<Options>(
  folder: string,
  facts: Pick<Provenance<Options>, 'kind' | 'sources' | 'options'>,
  carried: readonly Link[] = [],
): void {
  const links = makeLinks(folder, [facts.sources, facts.options], carried);
  const header = { formatVersion: FORMAT_VERSION, createdBy: `boxwood ${VERSION}` };
  const provenance: Provenance<Options> = { ...header, ...facts, links };
  writeFileSync(join(folder, PROVENANCE_FILE), `${JSON.stringify(provenance, null, 2)}\n`);
}

/**
 * As it is stored, with paths that may have moved: use `resolveProvenance` to open any of them. Undefined for a folder that
 * another tool wrote. People edit these files, so every option may be absent.
 */
export function readProvenance<Options = Record<string, unknown>>(
  folder: string,
): Provenance<Partial<Options>> | undefined {
  const path = join(folder, PROVENANCE_FILE);
  if (!isFile(path)) return undefined;
  return at({ path }, () => {
    const stored = readPlainJsonFile(path) as Partial<Provenance<Partial<Options>>> | null;
    requireKnownVersion(stored?.formatVersion, FORMAT_VERSION);
    const provenance = { formatVersion: FORMAT_VERSION, kind: '', createdBy: '', sources: [], options: {}, ...stored };
    const { kind, sources, options } = provenance;
    const wrong = Object.entries({
      kind: typeof kind !== 'string' && 'text',
      sources: !(Array.isArray(sources) && sources.every((source) => typeof source === 'string')) && 'a list of paths',
      options: (typeof options !== 'object' || !options || Array.isArray(options)) && 'an object',
    }).find(([, expected]) => expected);
    if (wrong) throw new BoxwoodError('corrupt', `it must be ${wrong[1]}`, { field: wrong[0] });
    return { ...provenance, links: parseLinks(stored?.links) };
  });
}

export interface ResolvedProvenance<Options> extends Omit<Provenance<Partial<Options>>, 'links'> {
  /** Says of each path whether it is found, changed or missing. */
  links: Links;
}

/** With every path among the sources and the options at its present place. */
export function resolveProvenance<Options = Record<string, unknown>>(
  folder: string,
): ResolvedProvenance<Options> | undefined {
  const stored = readProvenance<Options>(folder);
  if (!stored) return undefined;
  const links = new Links(folder, stored.links);
  return { ...stored, sources: links.resolve(stored.sources), options: links.resolve(stored.options), links };
}

/** The check that opens every format of our own. */
export function requireKnownVersion(version: unknown, newest: number): void {
  if (typeof version !== 'number') throw new BoxwoodError('corrupt', 'it has no "formatVersion"');
  if (version > newest) {
    throw new BoxwoodError(
      'newer-format',
      `it has format version ${version}; Boxwood ${VERSION} reads up to ${newest}`,
    );
  }
}
