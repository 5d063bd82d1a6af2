import { BoxwoodError } from '../../../core/base/errors.ts';
import { formatBytes, formatCount, formatShare } from '../../../core/base/wording.ts';
import { summarize, type ThresholdSummary } from '../../../core/data/images/confidence-table.ts';
import { sameRule, type BoxRule } from '../../../core/data/images/variants.ts';
import type { VariantChoice } from '../../../core/data/variant-choice.ts';
import type { ThresholdSample } from '../../../core/tools/browsing/threshold-sample.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';

/** A drag asks the engine nothing until it rests this long. */
const REST_MS = 150;

export interface Estimate extends ThresholdSummary {
  /** The images that it is scaled up from. Absent when it counts them all. */
  sampled?: number;
}

export function flagsOf(rule: BoxRule): VariantChoice {
  if (rule.mode !== 'threshold') return rule.mode === 'all' ? { keepAll: true } : { numBb: rule.numBb };
  return { confTh: rule.confTh, minBb: rule.minBb, maxBb: rule.maxBb };
}

/** What a rule gives: at once from the sample and, if asked, from every image soon after. Create it while a component initialises. */
export class Estimates {
  countsAll = $state(false);
  readonly exact: Loader<[BoxRule, Estimate][]>;
  readonly #sample: ThresholdSample;
  readonly #imageCount: number;

  constructor(sample: ThresholdSample, imageCount: number, rules: () => BoxRule[]) {
    this.#sample = sample;
    this.#imageCount = imageCount;
    const { source, prefix, annotations } = sample.origin;
    const count = async (wanted: BoxRule[], signal: AbortSignal): Promise<[BoxRule, Estimate][]> => {
      await new Promise((resume) => setTimeout(resume, REST_MS));
      const answers: [BoxRule, Estimate][] = [];
      for (const rule of wanted) {
        signal.throwIfAborted();
        const input = { source, prefix, annotations, skipBad: true, ...flagsOf(rule) };
        answers.push([rule, await query('images thresholds', input, signal)]);
      }
      return answers;
    };
    // The first pass is long, and a slider that moves meanwhile must not start it again.
    const pass = new Loader((signal) => (this.countsAll ? count([{ mode: 'all' }], signal) : undefined));
    this.exact = new Loader((signal) => {
      if (pass.error) return Promise.reject(BoxwoodError.fromData(pass.error));
      return pass.value && count(rules(), signal);
    });
  }

  of(rule: BoxRule): Estimate {
    const counted = this.exact.value?.find(([each]) => sameRule(each, rule));
    return counted?.[1] ?? estimateFrom(this.#sample, this.#imageCount, rule);
  }
}

export function estimateFrom(sample: ThresholdSample, imageCount: number, rule: BoxRule): Estimate {
  const { table, isWhole, cutBy } = sample;
  const summary = summarize(table, rule, cutBy !== undefined && sameRule(cutBy, rule));
  if (isWhole) return summary;
  const sampled = table.ends.length;
  const scaled = (amount: number): number => Math.round((amount * imageCount) / sampled);
  return {
    ...summary,
    sampled,
    histogram: { ...summary.histogram, counts: summary.histogram.counts.map(scaled) },
    shortImages: scaled(summary.shortImages),
    plainBytes: scaled(summary.plainBytes),
    compressedBytes: scaled(summary.compressedBytes),
  };
}

export function factsOf(rule: BoxRule, estimate: Estimate): [string, string][] {
  const about = estimate.sampled ? '≈ ' : '';
  const share = (value: number): string => (rule.mode === 'threshold' ? about + formatShare(value || 0) : '–');
  return [
    ['Mean boxes', about + estimate.meanBoxes.toFixed(1)],
    ['At minimum', share(estimate.shareAtMin)],
    ['At maximum', share(estimate.shareAtMax)],
    ['Short of boxes', about + formatCount(estimate.shortImages)],
    ['Plain', `≈ ${formatBytes(estimate.plainBytes)}`],
    ['Compressed', `≈ ${formatBytes(estimate.compressedBytes)}`],
  ];
}
