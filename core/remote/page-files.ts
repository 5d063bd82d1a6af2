// The page's own files, for the window and for browsers. They are read at the start, so no address leads to the disk.
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

export const CONTENT_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

export interface PageFile {
  type: string;
  bytes: Buffer;
}

/** By route, such as `index.html`. */
export function readPageFiles(bundle: string): Map<string, PageFile> {
  const folder = join(bundle, 'page');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => extname(name) in TYPES);
  return new Map(names.map((name) => [name, { type: TYPES[extname(name)], bytes: readFileSync(join(folder, name)) }]));
}
