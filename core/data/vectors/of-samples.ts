// Narrows vectors to those of the samples that a dataset's filter keeps.
import { BadItems } from '../../base/bad-items.ts';
import { checkpoint, silentContext, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { numberedIds } from '../../storage/ids.ts';
import { attachOutput, imageKeysOf, type AttachmentKind } from '../datasets/attachments.ts';
import { withDataset, type Dataset } from '../datasets/dataset.ts';
import { attachedFinder } from '../datasets/id-ways.ts';
import { knownKeying, madeFrom, requireSomeRows } from '../datasets/keying.ts';
import { chosenRows } from '../datasets/selection.ts';
import { without } from './read-vectors.ts';
import { openVectorSources } from './sources/formats.ts';
import type { AnnotatedBlock, Reading, SamplesWanted, SourceOptions, VectorSource } from './sources/source.ts';
import { VectorStore } from './store/vector-store.ts';

const IDS_AT_ONCE = 1 << 14;

/** The ids of all rows, bad ones too. Rows without ids are numbered across the sources. */
export async function* idsOfVectors(sources: readonly VectorSource[]): AsyncGenerator<string[]> {
  const context = silentContext();
  let position = 0;
  for (const source of sources) {
    const isWholeStore = source.format === 'store' && !source.samples;
    const blocks = isWholeStore ? storedIds(source.path) : source.blocks({ bad: new BadItems(true), context });
    for await (const block of blocks) {
      const length = 'vectors' in block ? block.vectors.shape[0] : block.ids.length;
      const ids = (source.hasIds && block.ids) || numberedIds(position, length);
      yield Array.from(ids as ArrayLike<string | bigint>, String);
      position += length;
      await checkpoint(context);
    }
  }
}

function* storedIds(path: string): Generator<Required<Pick<AnnotatedBlock, 'ids'>>> {
  const store = new VectorStore(path);
  for (let start = 0; start < store.count; start += IDS_AT_ONCE) yield { ids: store.ids(start, start + IDS_AT_ONCE) };
}

/** `openVectorSources`, which also obeys `options.samples`. */
export async function openChosenVectors(
  paths: readonly string[],
  options: SourceOptions & { except?: string; mixModels?: boolean },
): Promise<VectorSource[]> {
  const sources = await openVectorSources(paths, options);
  return options.samples ? narrowToSamples(paths[0], sources, { ...options, samples: options.samples }) : sources;
}

/** `sources` were opened from `path`. Vectors that go by position get their samples' ids. */
function narrowToSamples(
  path: string,
  sources: VectorSource[],
  { samples, column }: SourceOptions & { samples: SamplesWanted },
): Promise<VectorSource[]> {
  return withDataset(samples.dataset, 'read', async (dataset) => {
    const keying = knownKeying(dataset, path, column);
    if (!keying) {
      const hint = 'Attach it with "boxwood dataset attach".';
      throw new BoxwoodError('bad-value', `this is not attached to ${dataset.folder}`, { path }, { hint });
    }
    const { idsAre, modality, attachment } = keying;
    const rows = requireSomeRows(dataset, chosenRows(dataset, samples));
    const { kept, notice } = await keptVectors(dataset, sources, rows, attachedFinder(dataset, attachment ?? keying));
    const isNumbered = idsAre === 'position';
    const made = madeFrom(dataset.folder, { ...samples, modality, idsAre: isNumbered ? 'sample' : idsAre }, rows);
    const keys = attachment && imageKeysOf(dataset.db, attachment);
    const narrowed = sources.map((source, index) =>
      narrow(source, kept[index], isNumbered ? dataset.folder : undefined),
    );
    const [first] = narrowed;
    first.samples = { madeFrom: made, rows, keys };
    first.notice = [first.notice, notice].filter(Boolean).join('; ') || undefined;
    return narrowed;
  });
}

/** Attaches what was made from vectors, if they were narrowed to samples. */
export async function attachMade(
  kind: AttachmentKind,
  path: string,
  samples: VectorSource['samples'],
  context: Context,
): Promise<void> {
  if (!samples) return;
  const { madeFrom: made, rows, keys } = samples;
  await attachOutput(made.dataset, { ...made, kind, path, rows, keys }, context);
}

interface Kept {
  /** For each vector of a source: its sample, or -1 if it is left out. */
  samples: Int32Array;
  count: number;
}

async function keptVectors(
  dataset: Dataset,
  sources: VectorSource[],
  rows: Uint32Array,
  find: ReturnType<typeof attachedFinder>,
): Promise<{ kept: Kept[]; notice?: string }> {
  const [isChosen, hasVector] = [new Uint8Array(dataset.count), new Uint8Array(dataset.count)];
  for (const row of rows) isChosen[row] = 1;
  const kept: Kept[] = [];
  let [strangers, position] = [0, 0];
  for (const source of sources) {
    const [samples, first] = [[] as number[], position];
    for await (const ids of idsOfVectors([source])) {
      for (const targets of find(source.hasIds ? ids : ids.map((id) => String(first + Number(id))))) {
        const chosen = targets === 'ambiguous' ? [] : targets.filter(({ row }) => isChosen[row]);
        if (targets === 'ambiguous' || targets.length === 0) strangers++;
        for (const { row } of chosen) hasVector[row] = 1;
        samples.push(chosen.at(0)?.row ?? -1);
      }
    }
    position += samples.length;
    kept.push({ samples: Int32Array.from(samples), count: samples.reduce((sum, row) => sum + Number(row >= 0), 0) });
  }
  const lacking = rows.reduce((sum, row) => sum + 1 - hasVector[row], 0);
  if (lacking === rows.length) {
    throw new BoxwoodError('empty-input', 'it has no vector for any of the chosen samples', { path: sources[0].path });
  }
  const notes = [
    lacking > 0 && `it has no vector for ${counted(lacking, 'chosen sample')}`,
    strangers > 0 && `left out as of no one sample: ${counted(strangers, 'vector')}`,
  ];
  return { kept, notice: notes.filter(Boolean).join('; ') };
}

function narrow(source: VectorSource, { samples, count }: Kept, namedIn: string | undefined): VectorSource {
  async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
    let start = 0;
    for await (const block of source.blocks(reading)) {
      const rows = samples.subarray(start, (start += block.vectors.shape[0]));
      const dropped = new Set([...(block.gaps ?? []), ...rows.keys().filter((index) => rows[index] < 0)]);
      if (dropped.size === rows.length) continue;
      const ids = namedIn === undefined ? (block.ids ?? []) : await sampleIds(namedIn, rows);
      yield dropped.size > 0 ? without(dropped, { ...block, ids }) : { ...block, ids };
    }
  }
  return { ...source, count, hasIds: true, blocks };
}

function sampleIds(folder: string, rows: Int32Array): Promise<string[]> {
  return withDataset(folder, 'read', (dataset) => Array.from(rows, (row) => dataset.idOf(row) ?? ''));
}
