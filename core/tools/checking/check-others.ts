// What `check` does with data that is no DB.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { isFile, isFolder, isWithin } from '../../base/files.ts';
import { withPlanDatasets } from '../../data/plans/datasets.ts';
import { planFaults } from '../../data/plans/plan-faults.ts';
import { databasesOf, isPlanFile, readPlan } from '../../data/plans/plan-file.ts';
import { followPlanLinks } from '../../data/plans/plan-links.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { pathsIn, type LinkTarget } from '../../storage/links.ts';
import { PROVENANCE_FILE, readProvenance, resolveProvenance } from '../../storage/provenance.ts';
import { databasesUnder } from '../inspection/database-kind.ts';
import { inspectPath } from '../inspection/inspect.ts';
import { KINDS_BUT_SAMPLES } from '../inspection/kinds.ts';
import type { Kind } from '../inspection/kinds.ts';
import { packageKind } from '../manifests/describe.ts';
import { unpackedFolder } from '../manifests/members.ts';
import { readManifest } from '../manifests/read-manifest.ts';
import { verifyPackage } from '../manifests/verify.ts';
import type { Findings } from './problems.ts';

const PLAN_FAULTS = { 'missing-text': 'stale-plan', 'missing-image': 'plan-image-missing' } as const;

export interface Target {
  path: string;
  /** The folder of the unpacked package that holds it. */
  within?: string;
}

/** It must open, which for an index proves that it is whole. */
export async function checkOther(
  findings: Findings,
  within: string | undefined,
  context: Context,
): Promise<{ kind: Kind; count: number }> {
  const { path } = findings;
  if (isPlanFile(path)) return { kind: 'plan', count: await checkPlan(findings, within, context) };
  if (isFolder(path)) checkLinks(findings);
  const { kind, count, title } = await inspectPath(path, { among: KINDS_BUT_SAMPLES }, context);
  if (kind === 'package') {
    for (const problem of (await verifyPackage(path, context)).problems) {
      findings.add('package-mismatch', 'file', problem.path || path, problem.reason);
    }
    if (!isFolder(path)) context.warn(`Only the checksums of ${path} were checked. Unpack it to check its datasets`);
  } else if (kind !== 'index') context.warn(`${path} (${title}) opens, but its items were not checked one by one`);
  return { kind, count };
}

/** The DBs, plans and other outputs of an unpacked package. */
export async function packageContents(path: string): Promise<Target[]> {
  const within = unpackedFolder(path) as string;
  // The check of the package itself tells of a manifest that is damaged, and of files that are gone.
  const listed = await readManifest(path).then(
    ({ manifest }) => manifest.datasets,
    () => [],
  );
  return listed
    .map((dataset) => ({ kind: dataset.kind, place: join(within, dataset.path) }))
    .filter(({ place }) => place !== within && isWithin(within, place) && existsSync(place))
    .flatMap(({ kind, place }) => {
      if (kind === 'image-db' || kind === 'text-db') return databasesUnder(place);
      return kind === 'plan' || kind === 'index' || isFile(join(place, PROVENANCE_FILE)) ? [place] : [];
    })
    .map((place) => ({ path: place, within }));
}

/** The unpacked package, if any, that lies between `folder` and a DB that was found in it. */
export function packageAround(database: string, folder: string): string | undefined {
  for (let place = database; relative(folder, place) !== ''; place = dirname(place)) {
    if (packageKind.matches(place)) return place;
  }
  return undefined;
}

export function reportLink(findings: Findings, { path, state, changedBeside }: LinkTarget): void {
  if (state === 'missing') findings.add('link-missing', 'source', path, 'it is not there, nor beside the dataset');
  if (state === 'changed') findings.add('link-changed', 'source', path, 'its content is no longer the same');
  if (changedBeside)
    findings.add('link-changed', 'source', changedBeside, `it differs from ${path}, which is used instead`);
}

function checkLinks(findings: Findings): void {
  const [stored, resolved] = [readProvenance(findings.path), resolveProvenance(findings.path)];
  if (!stored || !resolved) return;
  for (const path of pathsIn([stored.sources, stored.links.map((link) => link.path)])) {
    reportLink(findings, resolved.links.follow(path));
  }
}

async function checkPlan(findings: Findings, within: string | undefined, context: Context): Promise<number> {
  const { path } = findings;
  const plan = readPlan(path, within);
  for (const target of followPlanLinks(path, plan.links, databasesOf(within ? readPlan(path) : plan))) {
    if (target.state !== 'missing') reportLink(findings, target);
  }
  // Opening a DB that is gone fails, and the error names it.
  await withPlanDatasets(plan, { ...context, warn: () => {} }, (datasets) =>
    closing(new KeyTable(), async (ids) => {
      const report = findings.reporter('text', ids);
      for await (const { kind, id, detail } of planFaults(plan, datasets, context)) {
        if (kind === 'lengths') findings.add('plan-lengths', 'file', basename(path), detail);
        else report(PLAN_FAULTS[kind], ids.add(id as string), detail);
      }
    }),
  );
  return plan.batches.length;
}
