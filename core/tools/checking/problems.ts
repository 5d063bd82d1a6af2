// Everything that `check` can find: how serious it is, how it reads, and what to do. The window may import this.
import { Column } from '../../base/columns.ts';
import type { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';

export const EXAMPLES_KEPT = 5;
export const KEYS_KEPT = 100_000;

export type Severity = 'error' | 'warning';

const REPAIR = 'Run "boxwood check --repair", which rebuilds it from the records and keeps the old one.';
const LEAVE_OUT = 'Rebuild these from their source, or leave them out with "boxwood subset --exclude-id".';
const LOST = `If records were lost, fetch or build the DB again. Otherwise: ${REPAIR}`;
const FILTER_OUT = 'Leave such samples out with --where "problem IS NULL".';
const REMAKE = 'Make it again, or drop it with "boxwood dataset detach".';
const PLAN_AGAIN = 'Plan again with "boxwood buckets".';
const ROW_ORDER =
  'The record must hold every object of images.json, in that order. Build the image DB with --num-bb 100 from unsorted ground-truth boxes, and then the text DB with --images.';
const ADD_NAME = 'Run "boxwood check --repair", which adds it and changes nothing else.';
/** The fixes that `--repair` carries out. */
const REPAIRS = [REPAIR, LOST, ADD_NAME];
const BOXES =
  'Boxes are fractions of the image. Check the sizes in the source (width and height swapped?) and rebuild.';

/** Severity, summary and fix. `#` stands for the count with its noun. */
const FAULTS = {
  'photos-lost': [
    'error',
    'the photos in # cannot be found',
    'If they have moved, say where to with "boxwood dataset relink".',
  ],
  'photos-changed': [
    'error',
    '# with photos changed after the dataset was made',
    'Put the old file back, or create the dataset again.',
  ],
  'photo-missing': ['error', 'there is no file for a photo of #', `Put the photos back, or scan. ${FILTER_OUT}`],
  'photo-changed': [
    'error',
    'a photo of # changed after the dataset last saw it',
    'If that is meant, run "boxwood dataset scan".',
  ],
  'broken-photo': ['error', 'the scan found a photo that cannot be used in #', FILTER_OUT],
  'image-marks': ['error', 'the image marks and the photos disagree in #', FILTER_OUT],
  'blank-text': ['warning', 'there is a blank text, or none, in #', FILTER_OUT],
  'wrong-type': ['warning', 'a photo of # is not of the type that its name says', FILTER_OUT],
  unscanned: [
    'warning',
    'the dataset is not scanned, or only in part',
    'Run "boxwood dataset scan", which finds broken photos and duplicates.',
  ],
  duplicate: ['warning', 'duplicate_of is set in #', 'Leave them out with --where "duplicate_of IS NULL".'],
  leak: [
    'warning',
    'the dataset that it was scanned against also has #',
    'Leave them out with --where "leak IS NULL".',
  ],
  'stale-attachment': ['error', 'the dataset is out of step with #', REMAKE],
  'attachment-filter': ['warning', 'the filter of # no longer keeps the same samples', REMAKE],
  'attachment-missing': [
    'warning',
    '# cannot be found',
    'Attach it at its new place, or drop it with "boxwood dataset detach".',
  ],

  'bad-record': ['error', '# cannot be decoded', LEAVE_OUT],
  'missing-field': ['error', 'a field that the trainer needs is missing from #', LEAVE_OUT],
  'empty-db': ['error', 'the DB holds no records', 'Its build was probably cut short. Build it again.'],

  'shape-mismatch': ['error', 'the arrays have wrong shapes in #', LEAVE_OUT],
  'dimension-mismatch': ['error', 'the features of # differ in width from the rest', LEAVE_OUT],
  'bad-dtype': ['error', 'features or boxes are not floats in #', LEAVE_OUT],
  'dtype-mismatch': [
    'warning',
    'the dtypes of # differ from the rest',
    'See whether they come from another extractor.',
  ],
  'wrong-encoding': [
    'error',
    "the encoding of # is not the one in the folder's name",
    'Rename or rebuild the variant.',
  ],
  'non-finite': ['error', 'there is a NaN or an infinity in #', LEAVE_OUT],
  'box-outside-image': ['error', 'boxes lie outside the image in #', BOXES],
  'box-past-edge': ['warning', 'boxes pass the edge a little in #', 'If that matters, clip them in the source.'],
  'box-inconsistent': ['warning', "a box's width or height does not follow from its corners in #", BOXES],
  'unsorted-confidence': [
    'warning',
    'boxes were cut without being sorted by confidence in #',
    'The wrong boxes may have been kept. "boxwood images build" sorts them first.',
  ],
  'fewer-boxes': [
    'warning',
    "there are fewer boxes than UNITER's loader assumes in #, which crashes masked region classification",
    'Other tasks still train. For that one, build a threshold variant with a lower --min-bb, or leave these out with "boxwood subset --exclude-id".',
  ],
  'keys-missing': ['warning', 'there is no __keys__ entry', REPAIR],
  'keys-mismatch': ['error', '__keys__ and the records disagree on #', LOST],
  'nbb-mismatch': ['error', 'the nbb file and the records disagree on #', LOST],

  'missing-file': ['error', 'a side file that the trainer needs is missing', REPAIR],
  'broken-file': ['error', 'a side file cannot be read', REPAIR],
  'missing-record': ['error', 'id2len.json lists # without a record', LOST],
  'unlisted-record': ['warning', 'id2len.json leaves out #, which the trainer never sees', REPAIR],
  'wrong-length': ['warning', 'id2len.json has the wrong length for #', REPAIR],
  'txt2img-mismatch': ['error', 'txt2img.json and the records disagree on #', REPAIR],
  'img2txts-missing': ['warning', 'there is no img2txts.json, which retrieval needs', REPAIR],
  'img2txts-mismatch': ['error', 'img2txts.json and the records disagree on #', REPAIR],
  'bad-meta': [
    'error',
    'meta.json does not give the token ids that the trainer needs',
    'Run "boxwood check --repair --tokenizer NAME" with the tokenizer that made the DB.',
  ],
  'bert-missing': ['warning', 'meta.json has no "bert", which pre-training, VQA and SNLI-VE read', ADD_NAME],
  'toker-missing': ['warning', 'meta.json has no "toker", which the trainer of referring expressions reads', ADD_NAME],
  'tokenizer-unnamed': [
    'warning',
    'meta.json has neither "bert" nor "toker", one of which most trainers read',
    'Run "boxwood check --repair --tokenizer NAME" with the tokenizer that made the DB.',
  ],
  'unknown-tokens': [
    'warning',
    'a high share of the tokens is unknown to the vocabulary, in #',
    'Build the DB with a --tokenizer that knows the language, and see whether the texts were read in the right encoding.',
  ],
  'bad-refs': ['error', 'the side files of the referring expressions are wrong', 'Build the DB again from its refs.'],
  'token-out-of-range': [
    'error',
    'token ids lie outside the vocabulary in #',
    'The records and meta.json come from different tokenizers. Rebuild the DB, or correct "v_range".',
  ],
  'special-tokens': ['warning', 'CLS and SEP, which loaders add, are already stored in #', 'Rebuild without them.'],
  'empty-text': [
    'warning',
    'there are no tokens in #, which crashes masked-language training',
    'Leave them out with "boxwood subset --min-tokens 1".',
  ],

  'missing-image': [
    'error',
    'no image DB holds the image of #',
    'Name the image DB that holds them too, or leave them out with "boxwood subset --images".',
  ],
  'shared-images': [
    'warning',
    'another DB uses # of this one',
    'Between training and evaluation this is a leak: "boxwood subset --disjoint-from" removes it.',
  ],
  'wrong-target-box': ['error', 'the target of # is not the annotated box', ROW_ORDER],
  'wrong-box-count': ['error', 'the image of # does not have one box for each annotated object', ROW_ORDER],
  'link-missing': [
    'warning',
    '# of this dataset cannot be found',
    'Put it back, or keep the two together when you move them. For a text DB, name its image DB too.',
  ],
  'link-changed': ['warning', '# changed after this dataset was made', 'If the change matters, build this again.'],
  'stale-plan': ['error', 'the plan lists # that its text DBs lack', PLAN_AGAIN],
  'plan-image-missing': ['error', "the plan's image DBs lack the image of #", PLAN_AGAIN],
  'plan-lengths': ['error', 'the lengths for which the plan was made no longer hold', PLAN_AGAIN],
  'package-mismatch': ['error', 'the manifest and the package disagree on #', 'Fetch or export the package again.'],

  'bad-target': [
    'error',
    "the task's target is missing or wrong in #",
    'Build the DB for this task, from annotations that have answers.',
  ],
  'wrong-image-count': [
    'error',
    'the number of images does not suit the task in #',
    'NLVR2 takes two, and the other tasks one.',
  ],
  'wrong-task': [
    'error',
    'these are referring expressions, without the image map that this task reads',
    'Check them with --for re.',
  ],
  'one-image': ['error', 'there is no second image from which to draw negatives', 'Add the texts of other images.'],
  'long-text': [
    'warning',
    'there are more than 60 tokens, the default max_txt_len, in #',
    'The loader drops such texts, and that of referring expressions crashes. Raise max_txt_len in the config, or leave them out with "boxwood subset --max-tokens 60".',
  ],
  'large-vocabulary': [
    'error',
    'the vocabulary is larger than the 28,996 tokens of the released models',
    'Build the DB with --tokenizer bert-base-cased. A model of your own needs "vocab_size" raised in its config.',
  ],
  'tokenizer-mismatch': [
    'error',
    'the text DBs name different tokenizers, which the trainer refuses',
    'Build them with the same --tokenizer. If only the spelling differs, make it the same in meta.json.',
  ],
  'images-in-several-dbs': [
    'error',
    'the trainer gives a text DB one image DB, which lacks the image of #',
    'Join the image DBs with "boxwood merge".',
  ],
  'unusable-variant': [
    'error',
    "UNITER's loader cannot open this variant",
    'Make one that it can from this one, with "boxwood images build".',
  ],
  'wrong-feature-width': [
    'error',
    'the features of # are not 2,048 wide',
    "Use other features, or change IMG_DIM in UNITER's utils/const.py.",
  ],
  'bad-soft-labels': [
    'error',
    'there are no soft_labels of 1,601 classes in #',
    "Build from features that have them, change IMG_LABEL_DIM in UNITER's utils/const.py to their width, or train without this task.",
  ],
  'unreadable-for-mrc': [
    'error',
    'the loader of masked region classification cannot use #',
    'Build the variant again with "boxwood images build", from float16 or float32 arrays.',
  ],
} satisfies Record<string, [Severity, string, string]>;

export type FaultCode = keyof typeof FAULTS;
/** What a problem counts, and so what its `keys` are: image keys, text ids or file names. */
export type Unit = 'image' | 'text' | 'file' | 'source' | 'sample' | 'attachment';

/** A `detail` that is a function is called only for the few rows that are shown. */
export type RowReport = (code: FaultCode, row: number, detail: string | (() => string)) => void;

export interface Problem {
  severity: Severity;
  /** A `FaultCode`, or the error code of a path that cannot be opened. */
  code: string;
  /** The summary and the first example. */
  message: string;
  summary: string;
  /** What was checked; for an image DB, the variant's folder. */
  path: string;
  count: number;
  unit: Unit;
  examples: string[];
  fix: string;
  /** Whether `--repair` alone removes it. */
  repairable: boolean;
  /** The first `KEYS_KEPT` of those affected. */
  keys: string[];
}

/** A DB whose records have been read. */
export interface Scanned<Scan> {
  findings: Findings;
  scan: Scan;
}

/** Gathers one path's findings into one problem for each code. */
export class Findings {
  readonly path: string;
  readonly #byCode = new Map<
    FaultCode,
    { unit: Unit; keys: Set<string>; unlisted: number; last?: string; examples: string[] }
  >();
  readonly #rows = new Map<FaultCode, Column>();
  readonly #failures: Problem[] = [];
  readonly #madeErrors = new Set<FaultCode>();

  constructor(path: string) {
    this.path = path;
  }

  add(code: FaultCode, unit: Unit, key: string, detail: string): void {
    const found = this.#byCode.get(code) ?? { unit, keys: new Set(), unlisted: 0, examples: [] };
    this.#byCode.set(code, found);
    if (found.examples.length < EXAMPLES_KEPT && !found.keys.has(key)) found.examples.push(`${key}: ${detail}`);
    // A dataset may have millions of samples with one fault. They come in order, so they can be counted instead.
    if (unit !== 'sample' || found.keys.size < KEYS_KEPT) found.keys.add(key);
    else if (key !== found.last) found.unlisted++;
    found.last = key;
  }

  /** `add` for the rows of a table, of which there may be tens of millions. A code is for one table only. */
  reporter(unit: Unit, keys: { at(row: number): string }): RowReport {
    return (code, row, detail) => {
      const rows = this.#rows.get(code) ?? new Column();
      if (rows.length === 0) this.#rows.set(code, rows);
      if (rows.get(row)) return;
      rows.set(row, 1);
      const found = this.#byCode.get(code);
      if (found && found.keys.size >= KEYS_KEPT) return void found.unlisted++;
      const isShown = !found || found.examples.length < EXAMPLES_KEPT;
      this.add(code, unit, keys.at(row), typeof detail === 'string' ? detail : isShown ? detail() : '');
    };
  }

  /** For a path that cannot be opened, or read to its end. */
  addFailure({ code, reason, message, hint, place }: BoxwoodError): void {
    this.#failures.push({
      severity: 'error',
      code,
      // The file at fault may be one inside the path, or one that it names.
      message: place.path === this.path ? reason : message,
      summary: reason,
      path: this.path,
      count: 1,
      unit: 'file',
      examples: [message],
      fix: hint ?? 'Check the path. If the file is damaged, fetch or build it again.',
      repairable: false,
      keys: [place.path ?? this.path],
    });
  }

  has(...codes: FaultCode[]): boolean {
    return codes.some((code) => this.#byCode.has(code));
  }

  hasKey(code: FaultCode, key: string): boolean {
    return this.#byCode.get(code)?.keys.has(key) ?? false;
  }

  hasRow(code: FaultCode, row: number): boolean {
    return Boolean(this.#rows.get(code)?.get(row));
  }

  /** For warnings that stop the task which was asked about. */
  makeErrors(codes: FaultCode[]): void {
    for (const code of codes) this.#madeErrors.add(code);
  }

  /** Errors first. */
  problems(): Problem[] {
    const found = Array.from(this.#byCode, ([code, { unit, keys, unlisted, examples }]): Problem => {
      const count = keys.size + unlisted;
      const [severity, wording, fix] = FAULTS[code];
      const summary = wording.replace('#', counted(count, unit));
      return {
        severity: this.#madeErrors.has(code) ? 'error' : severity,
        code,
        message: `${summary} (${count > 1 ? 'such as ' : ''}${examples[0]})`,
        summary,
        path: this.path,
        count,
        unit,
        examples,
        fix,
        repairable: REPAIRS.includes(fix),
        keys: [...keys.values().take(KEYS_KEPT)],
      };
    });
    return [...this.#failures, ...found.sort((a, b) => a.severity.localeCompare(b.severity))];
  }
}
