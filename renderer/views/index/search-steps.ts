// The jobs that give a dataset an index. What is attached already is used.
import type { AttachmentDescription, DatasetDescription } from '../../../core/data/datasets/describe.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { regionSteps } from '../../datasets/training-steps.ts';
import type { JobRequest, JobStep } from '../../jobs/run-jobs.svelte.ts';
import { call } from '../../state/bridge.ts';
import { workbench } from '../../state/workbench.svelte.ts';

export type Searchable = 'regions' | 'photos' | 'texts';

/** The newest. One that was made from other photos or has changed is of no use. */
export function attachedFor(what: Searchable, { attachments }: DatasetDescription): AttachmentDescription | undefined {
  const sound = attachments.filter(({ stale }) => !stale || stale.cause === 'filter');
  if (what === 'regions') {
    const databases = sound.filter(({ kind }) => kind === 'image-db');
    return databases.findLast((each) => !holdsEveryBox(each)) ?? databases.at(-1);
  }
  return sound.findLast(
    ({ kind, modality }) => kind === 'vectors' && modality === (what === 'texts' ? 'text' : 'image'),
  );
}

/** Most of a detector's boxes are of nothing, or of the same thing again. */
function holdsEveryBox({ path }: AttachmentDescription): boolean {
  return /^all(_compressed)?$/.test(workbench.item(path)?.variant ?? '');
}

/** The filter spares the slow step work. A search obeys it anyway. */
export function searchSteps(
  what: Searchable,
  dataset: CatalogItem,
  attached: AttachmentDescription | undefined,
  where: string | undefined,
): JobStep[] {
  const source = dataset.path;
  /** With an output that is named after what it holds. */
  async function named(operation: string, field: string, input: JobRequest['input']): Promise<JobRequest> {
    const outputs = await call('jobs.suggestOutputs', {
      operation,
      input: { [field]: `${dataset.name.split('.')[0]}-${what}` },
    });
    return { operation, input: { ...input, ...outputs } };
  }
  const index = (vectors: string): Promise<JobRequest> => {
    const which = what === 'regions' ? { pool: what } : { of: what };
    return named('index build', 'sources', { sources: [source], vectors, metric: 'cosine', ...which });
  };
  const last: JobStep = ({ made }) => index(made[0]);
  if (what !== 'regions') {
    const embed = (): Promise<JobRequest> =>
      named('vectors embed', 'source', { source, of: what, where, skipBad: true });
    return attached ? [() => index(attached.path)] : [embed, last];
  }
  if (attached) return holdsEveryBox(attached) ? [confidentCut(attached.path), last] : [() => index(attached.path)];
  // The trainer's variant comes last, since the other views show the newest.
  const [extract] = regionSteps(source, where);
  return [
    extract,
    ({ made }) => confidentCut(made[0]),
    (_, [{ next }]) => next.find(({ operation }) => operation === 'images build'),
    (_, [, { made }]) => index(made[0]),
  ];
}

/** A trainer's variant fills each photo up to ten boxes, which would be the same few hits over and over. */
function confidentCut(path: string): JobRequest {
  const out = path.replace(/[\\/][^\\/]+$/, '');
  return { operation: 'images build', input: { sources: [path], out, confTh: 0.5, minBb: 1 } };
}
