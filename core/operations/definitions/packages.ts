import * as z from 'zod';
import { counted, formatBytes, formatCount, formatFacts, someOf } from '../../base/wording.ts';
import type { LeftOut } from '../../tools/packages/exclusions.ts';
import type { NotPacked } from '../../tools/packages/package-links.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { defineLookup } from '../define-lookup.ts';
import { common, field, INPUT_FILE, INPUT_FOLDER, outputFile, outputFolder, path, paths } from '../fields.ts';
import { defineOperation } from '../operation.ts';

const NOT_PACKED_SHOWN = 5;

function leftOutLine({ path, kind, count, total }: LeftOut): string {
  return `${formatCount(count)} of ${counted(total, { dataset: 'sample', 'text-db': 'text' }[kind] ?? 'image')} in ${path}`;
}

function notPackedLines(items: NotPacked[]): string {
  const lines = items.slice(0, NOT_PACKED_SHOWN).map(({ path, usedBy }) => `${path}, used by ${someOf(usedBy, 3)}`);
  const rest = items.length - lines.length;
  return [...lines, ...(rest > 0 ? [`and ${formatCount(rest)} more`] : [])].join('\n');
}

const exportPackage = defineOperation({
  name: 'export',
  title: 'Export package',
  summary: 'Pack datasets into a tar with a manifest, checksums and a dataset card',
  examples: [
    'boxwood export img_db/coco_train2014 txt_db/vqa.db index --out coco.tar --license CC-BY-4.0',
    'boxwood export pets --where "problem IS NULL" --out pets.tar',
  ],
  mode: 'job',
  positionals: ['paths'],
  input: z.object({
    paths: field(paths, 'Datasets (with their photos and attachments), DBs, indexes, plans and any other files', {
      role: 'input',
      label: 'Contents',
      accepts: ['dataset', 'image-db', 'text-db', 'plan', 'index'],
      asGiven: true,
    }),
    out: outputFile('The tar file', '{input}.tar'),
    title: field(z.string().optional(), "The card's title", { defaultText: "the file's name" }),
    description: field(z.string().optional(), 'A paragraph for the card, in Markdown'),
    license: field(z.string().optional(), 'The licence that the card states', { label: 'Licence' }),
    ...sampleChoiceFields,
    exclude: field(
      paths.optional(),
      'Leave out the records in these id lists, and the texts of such images',
      INPUT_FILE,
    ),
    encoding: common.encoding,
    excludeFrom: field(paths.optional(), 'The DB that each list is for', {
      ...INPUT_FOLDER,
      valueName: 'DB',
      defaultText: 'every DB',
    }),
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/packages/export.ts')).exportPackage(input, context),
  present: (result, { exclude, where, top }) =>
    formatFacts([
      ['Package', result.path],
      ['Size', `${formatBytes(result.bytes)} in ${counted(result.count, 'file')}`],
      ['Holds', result.datasets.map((dataset) => dataset.path).join('\n')],
      ['Left out', (exclude ?? where ?? top) && (result.leftOut.map(leftOutLine).join('\n') || 'nothing')],
      ['Not packed', result.notPacked.length > 0 ? notPackedLines(result.notPacked) : undefined],
    ]),
  next: (result) => [{ label: 'Verify the package', operation: 'verify', input: { path: result.path } }],
});

const verify = defineOperation({
  name: 'verify',
  title: 'Verify package',
  summary: 'Check a package against its manifest',
  examples: ['boxwood verify coco.tar'],
  mode: 'job',
  positionals: ['path'],
  input: z.object({
    path: field(path, 'A package, packed or unpacked', { role: 'input', label: 'Package', accepts: ['package'] }),
  }),
  result: z.object({
    ok: z.boolean(),
    count: z.number(),
    bytes: z.number(),
    problems: z.array(z.object({ code: z.string(), path: z.string(), message: z.string() })),
  }),
  run: async (input, context) => (await import('../../tools/manifests/verify.ts')).verifyPackage(input.path, context),
  present: ({ ok, count, bytes, problems }, input) =>
    ok
      ? `${input.path} is intact: ${counted(count, 'file')}, ${formatBytes(bytes)}.`
      : [`${input.path} differs from its manifest:`, ...problems.map(({ message }) => `  ${message}`)].join('\n'),
  failed: ({ ok }) => !ok,
});

const unpack = defineOperation({
  name: 'unpack',
  title: 'Unpack package',
  summary: 'Verify a package and write its files into a folder',
  examples: ['boxwood unpack coco.tar --out coco'],
  mode: 'job',
  positionals: ['path'],
  input: z.object({
    path: field(path, 'A package', { role: 'input', label: 'Package', valueName: 'FILE', accepts: ['package'] }),
    out: outputFolder('Where its files go', 'unpacked/{input}'),
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/manifests/unpack.ts')).unpackPackage(input, context),
  present: ({ path, count, bytes, contents }) =>
    formatFacts([
      ['Unpacked', path],
      ['Files', `${formatCount(count)}, ${formatBytes(bytes)}, all as the manifest lists them`],
      ['Holds', contents.map((held) => `${held.path} (${held.kind})`).join('\n') || undefined],
    ]),
  outputs: ({ contents }) => contents.map((held) => held.path),
});

const card = defineLookup('lookup card', { path }, async (input) =>
  (await import('../../tools/packages/preview.ts')).readCard(input.path),
);

export const packageOperations = [exportPackage, verify, unpack, card] as const;
