// The manual's pages, taken apart.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../core/setup/places.js';

const FENCED = /^ *```(\w*)(?: file=(\S+))?\n([^]*?)^ *```$/gm;

export const PAGES = [
  'README.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function readPage(page) {
  const markdown = readFileSync(join(packageRoot, page), 'utf8');
  const prose = markdown.replace(FENCED, '');
  return {
    blocks: Array.from(markdown.matchAll(FENCED), ([, language, file, code]) => ({ language, file, code })),
    spans: Array.from(prose.matchAll(/`([^`]+)`/g), ([, code]) => code.replace(/\s+/g, ' ')),
    links: Array.from(prose.replace(/`[^`]+`/g, 'code').matchAll(/\]\(([^)\s]+)\)/g), ([, target]) => target),
    anchors: Array.from(prose.matchAll(/^#+ (.*)$/gm), ([, heading]) => anchorOf(heading)),
  };
}

/** As GitHub makes it. */
export function anchorOf(heading) {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
}

/** A shell block's commands, with continued lines joined and without comments. */
export function commandsIn({ language, file, code }) {
  if (language !== 'sh' || file) return [];
  return code
    .replace(/ *\\\n */g, ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#\s.*/, '').trim())
    .filter(Boolean);
}
