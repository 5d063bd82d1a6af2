import type { Context } from '../base/context.ts';
import type { VariantChoice } from './variant-choice.ts';

/** What `inspect` says about a dataset. Each kind adds fields of its own, which must be plain JSON. */
export interface Description {
  /** `image-db`, `text-db`, `index`, … */
  kind: string;
  /** The kind, for people: `Image DB`. */
  title: string;
  count: number;
  dim?: number;
  dtype?: string;
  /** The description for people, as labels and values. */
  facts: [string, string][];
}

export type InspectOptions = VariantChoice;

/** One kind of dataset that `inspect` knows. */
export interface KindReader {
  /** Tells by content, cheaply. A damaged dataset of this kind should match, so that `describe` can say what is wrong. */
  matches(path: string): boolean | Promise<boolean>;
  describe(path: string, options: InspectOptions, context: Context): Description | Promise<Description>;
  /** One record as plain JSON, with arrays from `arrayToJson`. An absent key is an `unknown-key` error. */
  record?(path: string, key: string, options: InspectOptions, context: Context): unknown;
}
