// The dataset card: a README that says what a package holds and how to check and load it.
import { isAbsolute } from 'node:path';
import { VERSION } from '../../base/version.ts';
import { formatCount } from '../../base/wording.ts';
import { FACT } from '../../data/kind.ts';
import { markdownRow, markdownText } from '../../formats/text/markdown.ts';
import { MANIFEST_FILE, SUMS_FILE } from '../manifests/manifest.ts';
import type { Contents } from './contents.ts';

export interface CardText {
  title: string;
  /** The author's own Markdown. */
  description?: string;
  license?: string;
}

const LOADING: Record<string, string> = {
  dataset:
    "Open the folder with Boxwood, or its `dataset.sqlite` with `sqlite3`. The photos travel in this package with their bytes unchanged: in the files `photos-*.tar` of the folder, unless their own folder or shard is packed. The table `photos` gives each one's container, offset and size, and `containers` the path of each container from the folder (`relative`).",
  'image-db':
    'Point the trainer at the folder above this one. Each LMDB value holds one image: a msgpack-numpy map of arrays or, in a compressed variant, an `.npz` file. The entry `__keys__` lists the keys.',
  'text-db':
    'Each LMDB value is `msgpack.loads(lz4.frame.decompress(value))`. `id2len.json` lists the examples, and `input_ids` has no CLS or SEP.',
  index: 'Open it with `faiss.read_index` on its `index.faiss`.',
  plan: '`batches` is a list of lists of text ids.',
};

export function datasetCard({ title, description, license }: CardText, { datasets }: Contents): string {
  const overview = datasets.map(({ path, description: about }) =>
    markdownRow([path, about?.title ?? 'Other files', about ? formatCount(about.count) : '–']),
  );
  const sections = datasets.flatMap(({ path, description: about }) => {
    if (!about) return [];
    const facts = about.facts.filter(holdsForTheCopy);
    return [
      `## ${markdownText(path)}`,
      [markdownRow([about.title, '']), '| --- | --- |', ...facts.map(markdownRow)].join('\n'),
      LOADING[about.kind],
    ];
  });
  const blocks = [
    `# ${markdownText(title)}`,
    description,
    `Licence: ${license ? markdownText(license) : 'not stated'}. Packed by Boxwood ${VERSION}.`,
    [markdownRow(['Path', 'Kind', 'Items']), '| --- | --- | ---: |', ...overview].join('\n'),
    ...sections,
    '## Checking this copy',
    `Run \`boxwood verify .\` or \`sha256sum -c ${SUMS_FILE}\` in this folder. \`${MANIFEST_FILE}\` lists every file with its size and SHA-256.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Compacting changes sizes, and the author's paths and other variants mean nothing to a reader. */
function holdsForTheCopy([label, value]: [string, string]): boolean {
  const namesPath = value.split(/\s/).some((word) => word.length > 1 && isAbsolute(word));
  return !namesPath && label !== FACT.size && label !== FACT.otherVariants;
}
