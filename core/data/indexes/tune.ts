// Finds the quickest search parameters that reach a recall, by measuring it against exact results.
import type { Context } from '../../base/context.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import { formatParameters, PARAMETER_NAMES, type SearchParameters } from '../../compute/vectors/hits.ts';
import { recallOf } from './ground-truth.ts';

export interface CurvePoint {
  parameters: SearchParameters;
  recall: number;
  /** For each query of a batch, on the threads of the build. The least of several timings. */
  msPerQuery: number;
}

export interface Tuning extends CurvePoint {
  /** Recall is the share of the true `k` nearest among the first `k` hits. */
  k: number;
  queries: number;
  target: number;
  /** Cheapest first. */
  curve: CurvePoint[];
  /** The types that were timed on a sample, if there was a choice. */
  contest?: Entrant[];
}

export interface Entrant {
  factory: string;
  /** On the sample. Absent if it did not reach the recall there. */
  cpuMsPerQuery?: number;
}

export interface Trial {
  queries: Float32Array;
  /** Labels, best first. */
  truth: bigint[][];
  /** Set where the queries are in the index: each one's own label, left out of its hits and its ground truth. */
  own?: bigint[];
}

export interface Goal {
  target: number;
  /** These stay as they are. A fixed nprobe leaves nothing to tune. */
  fixed: SearchParameters;
  /** Taken without timing others, if it reaches the target. */
  earlierKFactor?: number;
  threads?: number;
}

export interface Setting extends CurvePoint {
  /** Whether it reaches the target, with a margin for sampling error. */
  isEnough: boolean;
  /** Settings are compared by this, because waiting for a busy machine says nothing about them. */
  cpuMsPerQuery: number;
  timeAgain(): Promise<unknown>;
}

export const TUNING_K = 10;
const LARGEST = { nprobe: 65_536, efSearch: 4096, kFactor: 256 };
const K_FACTORS = [1, 2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256];
const USUAL_K_FACTOR = 6;
/** A doubling that gains less than this has met the limit that compression sets. */
const LEAST_GAIN = 0.005;
/** Beyond a refine factor that is this much slower than the best, no further ones are tried. */
const CLEARLY_SLOWER = 1.2;
const TIMINGS = 5;

/** Saves the result in the index. */
export async function tuneIndex(index: BackendIndex, trial: Trial, goal: Goal, context: Context): Promise<Tuning> {
  const tuner = new Tuner(index, trial, goal, context);
  const { kFactor } = (await tuner.best()).parameters;
  const { chosen, settings } = await tuner.sweep(kFactor, { beyond: 4 });
  for (const setting of settings) await setting.timeAgain();
  await index.configure(chosen.parameters, { signal: context.signal, threads: goal.threads });
  const pointOf = ({ parameters, recall, msPerQuery }: Setting): CurvePoint => ({ parameters, recall, msPerQuery });
  const curve = settings.map(pointOf);
  return { ...pointOf(chosen), k: TUNING_K, queries: trial.truth.length, target: goal.target, curve };
}

/** They take turns, and each keeps its least time, so that a burst of other work decides nothing. */
export async function quickestOf(settings: Setting[]): Promise<Setting> {
  for (let turn = 0; turn < TIMINGS && settings.length > 1; turn++) {
    for (const setting of settings) await setting.timeAgain();
  }
  return settings.reduce((best, setting) => (setting.cpuMsPerQuery < best.cpuMsPerQuery ? setting : best));
}

export class Tuner {
  readonly #index: BackendIndex;
  readonly #trial: Trial;
  readonly #goal: Goal;
  readonly #context: Context;
  readonly #wanted: bigint[][];
  readonly #settings = new Map<string, Setting>();

  constructor(index: BackendIndex, trial: Trial, goal: Goal, context: Context) {
    this.#index = index;
    this.#trial = trial;
    this.#goal = goal;
    this.#context = context;
    this.#wanted = trial.truth.map((labels, query) => this.#others(labels, query));
  }

  /** A refined index can trade lists for candidates, and only time tells which is cheaper. */
  async best(): Promise<Setting> {
    const { fixed, earlierKFactor } = this.#goal;
    const [knob, ...others] = Object.keys(this.#index.describe().parameters);
    const enough: Setting[] = [];
    const leastFor = async (kFactor?: number): Promise<Setting> =>
      (await this.sweep(kFactor, { near: enough[0]?.parameters.nprobe })).chosen;
    if (knob === 'kFactor' || !others.includes('kFactor') || fixed.kFactor) return leastFor();
    const earlier = earlierKFactor ? await leastFor(earlierKFactor) : undefined;
    if (earlier?.isEnough) return earlier;

    const isClearlySlower = async (setting: Setting): Promise<boolean> => {
      await setting.timeAgain();
      enough.push(setting);
      return enough.some((other) => setting.cpuMsPerQuery > CLEARLY_SLOWER * other.cpuMsPerQuery);
    };
    let closest: Setting | undefined;
    for (const kFactor of K_FACTORS.filter((factor) => factor >= USUAL_K_FACTOR)) {
      const setting = await leastFor(kFactor);
      if (setting.isEnough) {
        if (await isClearlySlower(setting)) break;
      } else if (closest && setting.recall <= closest.recall) break;
      else closest = setting;
    }
    for (const kFactor of closest ? [] : K_FACTORS.filter((factor) => factor < USUAL_K_FACTOR).reverse()) {
      const setting = await leastFor(kFactor);
      if (!setting.isEnough || (await isClearlySlower(setting))) break;
    }
    return enough.length > 0 ? quickestOf(enough) : (closest as Setting);
  }

  /**
   * The least value of the index's first parameter that is enough, or else that comes closest. Time plays no part.
   * `settings` goes on to `beyond` times that value. With `near`, only values around that one are tried.
   */
  async sweep(
    kFactor: number | undefined,
    { beyond = 1, near }: { beyond?: number; near?: number },
  ): Promise<{ chosen: Setting; settings: Setting[] }> {
    const { target, fixed } = this.#goal;
    const { parameters: present, lists } = this.#index.describe();
    const knob = PARAMETER_NAMES.find((name) => name in present);
    const points = new Map<number, Setting>();
    const reaches = async (value: number): Promise<boolean> => {
      const setting = await this.measure({
        ...(kFactor && { kFactor }),
        ...(present.efSearch && { efSearch: Math.max(32, 2 * value) }),
        ...(knob && { [knob]: value }),
        ...fixed,
      });
      points.set(value, setting);
      return setting.isEnough;
    };
    const recallAt = (value: number): number => points.get(value)?.recall ?? 0;

    const first = near ? Math.ceil(near / 2) : knob === 'efSearch' ? 16 : 1;
    const last = knob && !fixed[knob] ? Math.min(lists ?? Infinity, near ? 4 * near : LARGEST[knob]) : first;
    let enough: number | undefined;
    for (let value = first, stalls = 0; ; value = Math.min(last, value * 2)) {
      if (await reaches(value)) enough ??= value;
      // Near the target, even small gains may close the gap.
      const gap = target - recallAt(value);
      const least = enough === undefined ? Math.min(LEAST_GAIN, Math.max(gap, 0) / 8) : LEAST_GAIN;
      stalls = recallAt(value) - recallAt(value / 2) <= least ? stalls + 1 : 0;
      const shown = enough !== undefined && (value >= beyond * enough || recallAt(value) > 0.998);
      if (value === last || shown || stalls >= (value < 32 ? 3 : 1)) break;
    }
    for (let short = Math.max(first, (enough ?? 0) >> 1); enough && enough - short > Math.max(1, enough / 16);) {
      const middle: number = (short + enough) >> 1;
      if (await reaches(middle)) enough = middle;
      else short = middle;
    }

    const values = [...points.keys()].sort((a, b) => a - b);
    const most = Math.max(...values.map(recallAt));
    const floor = most >= target ? most : most - LEAST_GAIN;
    const settings = values.map((value) => points.get(value) as Setting);
    return {
      chosen: settings[values.indexOf(enough ?? (values.find((value) => recallAt(value) >= floor) as number))],
      settings,
    };
  }

  async measure(parameters: SearchParameters): Promise<Setting> {
    const name = formatParameters(parameters);
    const known = this.#settings.get(name);
    if (known) return known;
    const { queries, truth, own } = this.#trial;
    const { target, threads } = this.#goal;
    const k = TUNING_K + (own ? 1 : 0);
    // A query's own vector takes one place among the candidates, and must not bring any more than that.
    const kFactor = parameters.kFactor && own ? (parameters.kFactor * TUNING_K + 1.5) / k : parameters.kFactor;
    const work = { signal: this.#context.signal, threads, ...parameters, kFactor };
    const search = async (): Promise<BigInt64Array> => {
      const [started, used] = [performance.now(), process.cpuUsage()];
      const { labels } = await this.#index.search(queries, k, work);
      setting.msPerQuery = Math.min(setting.msPerQuery, (performance.now() - started) / truth.length);
      const { user, system } = process.cpuUsage(used);
      setting.cpuMsPerQuery = Math.min(setting.cpuMsPerQuery, (user + system) / 1000 / truth.length);
      return labels;
    };
    const untimed = { msPerQuery: Infinity, cpuMsPerQuery: Infinity };
    const setting: Setting = { parameters, recall: 0, isEnough: false, ...untimed, timeAgain: search };
    this.#context.progress({ stage: 'Tuning the search', done: this.#settings.size, unit: 'settings' });
    const labels = await search();
    const found = truth.map((_, query) => this.#others(labels.subarray(query * k, (query + 1) * k), query));
    const { recall, error } = recallOf(found, this.#wanted);
    this.#settings.set(name, setting);
    return Object.assign(setting, { recall, isEnough: recall - 2 * error >= target });
  }

  #others(labels: Iterable<bigint>, query: number): bigint[] {
    return [...labels].filter((label) => label !== this.#trial.own?.[query]).slice(0, TUNING_K);
  }
}
