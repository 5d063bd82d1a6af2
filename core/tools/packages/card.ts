// The dataset card: a README that says what a package holds and how to check and load it.
import { isAbsolute } from 'node:path';
import { VERSION } from '../../base/version.ts';
import { formatCount } from '../../base/wording.ts';
import { FACT } from '../../data/kind.ts';
import type { PlanDescription } from '../../data/plans/describe.ts';
import { markdownRow, markdownText } from '../../formats/text/markdown.ts';
import { LOADER_FILE } from '../../storage/layouts.ts';
import { MANIFEST_FILE, SUMS_FILE } from '../manifests/manifest.ts';
import { holdsDbs, type Contents } from './contents.ts';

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
  plan: '`batches` is a list of lists of text ids. Any further epochs are in `laterEpochs`.',
};

export function datasetCard({ title, description, license }: CardText, contents: Contents): string {
  const { datasets } = contents;
  const overview = datasets.map(({ path, description: about }) =>
    markdownRow([path, about?.title ?? 'Other files', about ? formatCount(about.count) : '–']),
  );
  const sections = datasets.flatMap(({ path, description: about }) => {
    if (!about) return [];
    const facts = about.facts.map(withModelName).filter(holdsForTheCopy);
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
    ...(holdsDbs(contents) ? training(contents) : []),
    ...sections,
    '## Checking this copy',
    `Run \`boxwood verify .\` or \`sha256sum -c ${SUMS_FILE}\` in this folder. \`${MANIFEST_FILE}\` lists every file with its size and SHA-256.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function training({ datasets }: Contents): string[] {
  const plan = datasets.find(({ description }) => description?.kind === 'plan');
  const world = (plan?.description as PlanDescription | undefined)?.options.world ?? 1;
  const start = !plan
    ? 'Make a plan with `boxwood buckets --text DB --images DB --max-tokens N --out plan.json`, then run this'
    : world > 1
      ? `The plan is for ${world} ranks, so start this with \`torchrun --nproc-per-node ${world}\``
      : 'Run this';
  // A JSON string is a Python string too, and has no line break with which to end the block.
  const example = [
    '```python',
    'from boxwood_loader import make_loader',
    '',
    'if __name__ == "__main__":',
    `    loader = make_loader(${JSON.stringify(plan?.path ?? 'plan.json')}, num_workers=2)`,
    '    for epoch in loader.plan.epochs:',
    '        loader.set_epoch(epoch)',
    '        for batch in loader:',
    '            print({name: tuple(tensor.shape) for name, tensor in batch.items()})',
    '```',
  ];
  return [
    '## Training with PyTorch',
    `\`${LOADER_FILE}\` needs \`pip install numpy lmdb msgpack lz4 torch\`. ${start} in this folder:`,
    example.join('\n'),
  ];
}

/** A model that was given by its path goes by the last part of that. */
function withModelName([label, value]: [string, string]): [string, string] {
  return [label, label === 'Model' || label === 'Detector' ? value.replace(/^\/.*\//, '') : value];
}

/** Compacting changes sizes, and the author's paths and other variants mean nothing to a reader. */
function holdsForTheCopy([label, value]: [string, string]): boolean {
  const namesPath = value.split(/\s/).some((word) => word.length > 1 && isAbsolute(word));
  return !namesPath && label !== FACT.size && label !== FACT.otherVariants;
}
