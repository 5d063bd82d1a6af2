// The rules that tie an operation's fields to each other, or to its dataset. Each calls the job's own code.
import type { Context } from '../../base/context.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { withSelection, type SampleChoice } from '../../data/datasets/selection.ts';
import { checkedFractions } from '../../data/datasets/split-groups.ts';
import { chosenRule } from '../../data/images/variants.ts';
import { drawTarget } from '../../tools/selection/draw.ts';
import { datasetAmong } from '../dataset-vector-fields.ts';
import type { FieldSpec } from '../spec.ts';

type Input = Record<string, unknown>;

export interface Relation {
  /** It applies to operations with all these fields, once they are sound. */
  needs: string[];
  /** Only to this operation. */
  of?: string;
  /** The field beside which its error belongs, where the error does not say. */
  blames?: string;
  check(input: Input, context: Context): unknown;
}

const RELATIONS: Relation[] = [
  { needs: ['minBb', 'maxBb'], check: chosenRule },
  { needs: ['count', 'fraction'], check: (input) => drawTarget(input, 1) },
  { needs: ['fractions'], check: ({ fractions }) => fractions && checkedFractions(fractions as number[]) },
  {
    of: 'split',
    needs: ['fractions', 'parts', 'lists', 'names'],
    check: async (input) => (await import('../../tools/selection/split.ts')).planSplit(input as never),
  },
  {
    of: 'retrieval duplicates',
    needs: ['metric', 'threshold'],
    blames: 'threshold',
    check: async (input) => (await import('../../tools/retrieval/duplicates.ts')).thresholdOf(input as never),
  },
  {
    of: 'retrieval duplicates',
    needs: ['method', 'recall', 'sample', 'device'],
    blames: 'method',
    check: async (input) => (await import('../../tools/retrieval/duplicates.ts')).checkMethod(input as never),
  },
  {
    of: 'dataset tag',
    needs: ['add', 'remove'],
    check: async (input) => (await import('../../data/datasets/tags.ts')).checkTagChange(input),
  },
  {
    of: 'index search',
    needs: ['queries', 'id', 'text', 'image', 'box'],
    check: async (input) => (await import('../../data/indexes/search.ts')).checkQuery(input),
  },
  {
    needs: ['sources', 'root', 'end', 'hours', 'days'],
    // Named sources may be many, or a DB, and are left to the job.
    check: async (input) =>
      (input.sources && !input.root) ||
      (await import('../../data/tfrecords/choose-files.ts')).chooseFiles(input as never),
  },
  {
    needs: ['rank', 'world', 'slurm'],
    check: async (input) => input.slurm || (await import('../../compute/slurm/rank.ts')).resolveRank(input),
  },
];

export function relationsOf(operation: string, fields: FieldSpec[]): Relation[] {
  const has = (name: string): boolean => fields.some((field) => field.name === name);
  const own = RELATIONS.filter(({ of = operation, needs }) => of === operation && needs.every(has));
  const source = fields.find(({ accepts }) => accepts?.includes('dataset'))?.name;
  if (!source || !has('where')) return own;
  const filter = (blames: string, needs: string[]): Relation => ({
    needs: [source, ...needs],
    blames,
    check: (input) =>
      checkFilter(
        [input[source]].flat() as string[],
        Object.fromEntries(needs.map((name) => [name, input[name]])),
        source === 'paths',
      ),
  });
  return [...own, filter('where', ['where']), filter('top', ['where', 'top'])];
}

/** `mayBeInside`: a source may be a folder that holds datasets. */
async function checkFilter(sources: string[], choice: SampleChoice, mayBeInside: boolean): Promise<void> {
  if ((choice.where ?? choice.top) === undefined) return;
  if (!mayBeInside) await datasetAmong(sources, choice);
  for (const path of sources.filter(isDataset)) {
    await withDataset(path, 'read', (dataset) => withSelection(dataset, choice, (kept) => kept.rows({ limit: 0 })));
  }
}
