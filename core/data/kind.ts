import type { Context } from '../base/context.ts';
import type { VariantChoice } from './variant-choice.ts';

/** What `inspect` says about a path. Each kind adds fields of its own, which must be plain JSON. */
export interface Description {
  /** Its name in the registry (tools/inspection/kinds.ts). */
  kind: string;
  /** The kind, for people: `Image DB`. */
  title: string;
  count: number;
  dim?: number;
  dtype?: string;
  /** The description for people, as labels and values. */
  facts: [string, string][];
}

/** The labels of the facts that a view or a package's card treats apart from the rest. */
export const FACT = {
  size: 'Size',
  otherVariants: 'Also here',
  photos: 'Photos',
  builtFrom: 'Built from',
  edges: 'Edges',
  itemLength: 'Item length',
  textDbs: 'Text DBs',
  readAs: 'Read as',
  problem: 'Problem',
};

export type InspectOptions = VariantChoice;

/** Recognises and describes one kind of data. */
export interface KindReader {
  /** Tells by content, cheaply. Damaged data of this kind should match, so that `describe` can say what is wrong. */
  matches(path: string, context?: Context): boolean | Promise<boolean>;
  describe(path: string, options: InspectOptions, context: Context): Description | Promise<Description>;
  /** One record as plain JSON, with arrays from `arrayToJson`. An absent key is an `unknown-key` error. */
  record?(path: string, key: string, options: InspectOptions, context: Context): unknown;
}
