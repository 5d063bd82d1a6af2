import type { SampleChoice } from '../datasets/selection.ts';
import type { VariantChoice } from '../variant-choice.ts';
import type { SourceChoice } from './sources/source.ts';

export interface TextBuildOptions extends VariantChoice, SourceChoice, SampleChoice {
  files: string[];
  out: string;
  tokenizer: string;
  images?: string;
  split?: string;
  prefix?: string;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}
