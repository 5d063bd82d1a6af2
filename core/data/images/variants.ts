// The variants of an image DB and their names on disk, which UNITER's loader derives from its config.
import { BoxwoodError } from '../../base/errors.ts';
import { formatPythonFloat } from '../../formats/json/python-json.ts';
import type { VariantChoice } from '../variant-choice.ts';

export interface ThresholdRule {
  mode: 'threshold';
  confTh: number;
  minBb: number;
  maxBb: number;
}

/** How many of an image's boxes are used. */
export type BoxRule = ThresholdRule | { mode: 'fixed'; numBb: number } | { mode: 'all' };

export interface Variant {
  rule: BoxRule;
  compressed: boolean;
}

export const DEFAULT_RULE: ThresholdRule = { mode: 'threshold', confTh: 0.2, minBb: 10, maxBb: 100 };
/** UNITER's configs select the fixed-count mode with this threshold. */
const FIXED_MODE_THRESHOLD = -1;

/** The rule that the flags name, or undefined if they name none. */
export function chosenRule({ confTh, minBb, maxBb, numBb, keepAll }: VariantChoice): BoxRule | undefined {
  if (confTh === FIXED_MODE_THRESHOLD && numBb === undefined) {
    throw new BoxwoodError('usage', '--conf-th -1 means a fixed number of boxes; give it with --num-bb');
  }
  const hasThreshold = confTh !== FIXED_MODE_THRESHOLD && (confTh ?? minBb ?? maxBb) !== undefined;
  if (Number(hasThreshold) + Number(numBb !== undefined) + Number(keepAll ?? false) > 1) {
    throw new BoxwoodError(
      'usage',
      'Choose one of a threshold (--conf-th, --min-bb, --max-bb), --num-bb and --keep-all',
    );
  }
  if (keepAll) return { mode: 'all' };
  if (numBb !== undefined) return { mode: 'fixed', numBb };
  if (!hasThreshold) return undefined;
  const rule: ThresholdRule = {
    mode: 'threshold',
    confTh: confTh ?? DEFAULT_RULE.confTh,
    minBb: minBb ?? DEFAULT_RULE.minBb,
    maxBb: maxBb ?? DEFAULT_RULE.maxBb,
  };
  if (rule.confTh < 0) throw new BoxwoodError('usage', `--conf-th must not be negative (got ${rule.confTh})`);
  if (rule.minBb > rule.maxBb) {
    throw new BoxwoodError('usage', `--min-bb (${rule.minBb}) must not be above --max-bb (${rule.maxBb})`);
  }
  return rule;
}

export function ruleOf(choice: VariantChoice): BoxRule {
  return chosenRule(choice) ?? DEFAULT_RULE;
}

function thresholdName({ confTh, minBb, maxBb }: ThresholdRule): string {
  return `th${formatPythonFloat(confTh)}_max${maxBb}_min${minBb}`;
}

export function variantName({ rule, compressed }: Variant): string {
  const plain =
    rule.mode === 'all' ? 'all' : `feat_${rule.mode === 'fixed' ? `numbb${rule.numBb}` : thresholdName(rule)}`;
  return compressed ? `${plain}_compressed` : plain;
}

/** The plain and the compressed variant share this file. */
export function nbbFileName(rule: ThresholdRule): string {
  return `nbb_${thresholdName(rule)}.json`;
}

export function parseVariantName(name: string): Variant | undefined {
  const match = /^(?:all|feat_numbb(\d+)|feat_th(\d[\d.e+-]*)_max(\d+)_min(\d+))(_compressed)?$/.exec(name);
  if (!match) return undefined;
  const [, numBb, confTh, maxBb, minBb, compressed] = match;
  const rule: BoxRule = numBb
    ? { mode: 'fixed', numBb: Number(numBb) }
    : confTh
      ? { mode: 'threshold', confTh: Number(confTh), minBb: Number(minBb), maxBb: Number(maxBb) }
      : { mode: 'all' };
  return { rule, compressed: Boolean(compressed) };
}

export function sameRule(a: BoxRule, b: BoxRule): boolean {
  return variantName({ rule: a, compressed: false }) === variantName({ rule: b, compressed: false });
}

export function describeRule(rule: BoxRule): string {
  if (rule.mode === 'all') return 'all boxes';
  if (rule.mode === 'fixed') return `the first ${rule.numBb} boxes`;
  return `confidence above ${rule.confTh}, ${rule.minBb} to ${rule.maxBb} boxes`;
}
