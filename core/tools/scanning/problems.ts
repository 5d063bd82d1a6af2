// What can be wrong with a sample.
import { isConversation, type Sample } from '../../data/datasets/sample.ts';

/** A sample with several problems gets the first. */
export const PROBLEMS = {
  missing: 'its photo is not there',
  unreadable: 'its file cannot be read',
  'empty-file': 'its file has no bytes',
  'not-a-photo': 'its file is something else, such as a web page or SVG',
  'too-large': 'it claims over 179 million pixels, or has over 256 MiB',
  truncated: 'its photo is cut short',
  undecodable: 'its photo is damaged',
  'image-marks': 'its image marks and its photos disagree',
  'empty-text': 'it has a blank text, or none where most samples have one',
  'wrong-type': 'its photo is sound, but not of the type that its name says',
} as const;

export type Problem = keyof typeof PROBLEMS;

/** The `problem` of a sample that `--where` left out, so that `problem IS NULL` does not keep it. */
export const UNSCANNED = 'unscanned';

/** Problems are kept in typed arrays as their place here, so the higher number is the worse problem. */
export const PROBLEM_NUMBERS = [null, ...(Object.keys(PROBLEMS) as Problem[]).reverse(), UNSCANNED] as const;

export function numberOfProblem(problem: string | null | undefined): number {
  return Math.max(0, (PROBLEM_NUMBERS as readonly (string | null)[]).indexOf(problem ?? null));
}

/** LLaVA's, numbered as in Phi-3 and Mantis, xtuner's, Qwen2-VL's, and Qwen-VL's, which holds the path. */
const IMAGE_MARK = /<image(?:[ _-]?\d+)?>|<\|image(?:_\d+|_pad)?\|>|<IMG_CONTEXT>|<img>[^<]*<\/img>/g;
const BLANK = /^[\s\p{Cc}\p{Cf}]*$/u;

/** Photos, if any sample of the dataset has one. Texts, if most have one: a few notes beside photos are no captions. */
export interface Expected {
  photos: boolean;
  texts: boolean;
}

export function problemOfContent(
  sample: Pick<Sample, 'texts'>,
  photoCount: number,
  expected: Expected,
): Problem | null {
  const { texts } = sample;
  if (isConversation(sample)) {
    const marks = texts.reduce((sum, { text }) => sum + (text.match(IMAGE_MARK)?.length ?? 0), 0);
    if (marks !== photoCount) return 'image-marks';
  } else if (photoCount === 0 && expected.photos) return 'missing';
  // Many exports give every conversation a system turn, if only an empty one.
  const spoken = texts.filter(({ role }) => role !== 'system');
  return (spoken.length === 0 && expected.texts) || spoken.some(({ text }) => BLANK.test(text)) ? 'empty-text' : null;
}
