// The page, for the window and for browsers. It is one file, so it takes one round trip, works under any path, and no
// address leads to the disk.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Page {
  html: string;
  /** Its policy lets only its own script and styles run, and nothing remote load. */
  headers: Record<string, string>;
}

export function readPage(bundle: string): Page {
  const [code, css] = ['index.js', 'index.css'].map((name) => readFileSync(join(bundle, 'page', name), 'utf8'));
  // In a string of the script, these would end its element.
  const script = code.replace(/<(?=!--|\/?script)/gi, '\\x3C');
  const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = [
    ...["default-src 'none'", `script-src ${hashOf(script)}`, `style-src ${hashOf(css)}`, 'img-src blob: data:'],
    ...["connect-src 'self'", "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'"],
  ];
  return {
    html: `<!doctype html><html lang="en"><meta charset="utf-8"><title>Boxwood</title><link rel="icon" href="data:,"><style>${css}</style><script type="module">${script}</script><body>`,
    headers: { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy.join('; ') },
  };
}
