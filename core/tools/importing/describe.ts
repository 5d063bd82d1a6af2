// What `inspect` says about a source of samples: it is read as `dataset create` would, and nothing is written.
import { BadItems } from '../../base/bad-items.ts';
import { silentContext, type Context } from '../../base/context.ts';
import { PassedOverList } from '../../base/passed-over.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import type { NewSample } from '../../data/datasets/sample.ts';
import { FACT, type Description, type KindReader } from '../../data/kind.ts';
import { temporaryFolder } from '../../storage/temporary-folder.ts';
import type { Intake, SampleSink } from './format.ts';
import { claimSources } from './formats.ts';
import { formatLeftOut, LeftOutList } from './left-out.ts';
import { PhotoReport } from './naming/photo-report.ts';

/** Of more parts than this, such as shards, only so many are read. */
const PARTS_READ = 16;

export interface SamplesDescription extends Description {
  kind: 'samples';
  /** Whether the counts are worked out from some of the shards. */
  estimated: boolean;
  photoCount: number;
  textCount: number;
  fields: string[];
}

export const samplesKind: KindReader = {
  matches: async (path) => (await claimSources([path], {}, silentContext())).claims.length > 0,
  describe: (path, _options, context) => describeSamples(path, context),
};

class Tally implements SampleSink {
  count = 0;
  photoCount = 0;
  textCount = 0;
  first: NewSample | undefined;
  readonly fields = new Set<string>();

  add(sample: NewSample): void {
    this.first ??= sample;
    this.count++;
    this.photoCount += sample.photos.length;
    this.textCount += sample.texts.length;
    if (this.fields.size < 1000) for (const name of sample.fields.keys()) this.fields.add(name);
  }

  container = (): number => 0;
  attach = (): void => {};
  note = (): void => {};
  noteTextColumns = (): void => {};
}

async function describeSamples(path: string, context: Context): Promise<SamplesDescription> {
  const flags = {};
  const [{ format }] = (await claimSources([path], flags, context)).claims;
  const parts = format.parts?.(path) ?? [];
  const estimated = parts.length > PARTS_READ;
  const spread = Array.from(
    { length: PARTS_READ },
    (_, index) => parts[Math.floor((index * parts.length) / PARTS_READ)],
  );
  const sink = new Tally();
  const lists = { bad: new BadItems(true), passedOver: new PassedOverList(), leftOut: new LeftOutList() };
  const scratch = temporaryFolder();
  const photoReport = new PhotoReport();
  const intake: Intake = {
    flags,
    context,
    sink,
    scratch: scratch.path,
    isCounting: true,
    photoFolders: [],
    photoReport,
    ...lists,
  };
  await format.read(estimated ? spread : [path], intake).finally(() => scratch.remove());
  const { skipped } = lists.bad;
  lists.bad.requireSome(sink.count, 'sample', { path });
  const scaled = (count: number): number => Math.round(estimated ? (count * parts.length) / PARTS_READ : count);
  const [count, photoCount, textCount] = [sink.count, sink.photoCount, sink.textCount].map(scaled);
  const { id = '', texts = [] } = sink.first ?? {};
  const fields = [...sink.fields];
  const facts: [string, string][] = [
    [
      'Samples',
      estimated
        ? `≈ ${formatCount(count)}, from ${PARTS_READ} of ${formatCount(parts.length)} files`
        : formatCount(count),
    ],
    ['Holds', `${estimated ? '≈ ' : ''}${counted(photoCount, 'photo')}, ${counted(textCount, 'text')}`],
    [FACT.photos, [...photoReport.folders, ...photoReport.warnings].join('\n')],
    ['Fields', someOf(fields, 40)],
    ['First sample', id + (texts[0] ? `: ${JSON.stringify(texts[0].text.slice(0, 200))}` : '')],
    ['Left out', lists.leftOut.entries.map(formatLeftOut).join('\n')],
    [FACT.problem, skipped.length > 0 ? `${counted(skipped.length, 'bad item')}. The first: ${skipped[0].reason}` : ''],
  ];
  const shown = facts.filter(([, value]) => value !== '');
  return { kind: 'samples', title: format.title, count, estimated, photoCount, textCount, fields, facts: shown };
}
