import type { Context } from '../../../base/context.ts';
import type { PassedOverList } from '../../../base/passed-over.ts';
import type { JsonBatch } from '../../../formats/json/json-outline.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import type { FeatureSpec } from '../../tfrecords/schema.ts';
import type { ImageReference } from '../image-resolver.ts';
import type { Spool } from '../spool.ts';
import type { TextTask } from '../tasks.ts';
import type { TableFile } from '../../../formats/tables/open-table.ts';
import type { ItemPlaces } from '../../../formats/tables/table.ts';

export type AnnotationFile = TableFile;

/** One text, before it is tokenised. */
export interface Example {
  id: string;
  text: string;
  /** Token ids, where a source has only those. The text is then empty. */
  tokens?: number[];
  /** NLVR2 has two. */
  image: ImageReference | ImageReference[];
  /** The record's fields before the tokens. The record is built in this map. */
  fields: PyDict;
  /** Those after them. The image's name comes first, unless these have a place for `img_fname`. */
  laterFields?: PyDict;
}

/** What the user says about the files. */
export interface SourceChoice {
  task?: TextTask;
  idField?: string;
  textField?: string;
  imageField?: string;
  targetField?: string;
  /** Where images are known by the row's number: how many rows in a run belong to one. */
  perImage?: number;
  /** The table from answer to label. */
  answers?: string;
  /** For a dataset: the chosen samples. */
  sampleRows?: Uint32Array;
  /** For TFRecords. */
  recordSchema?: FeatureSpec[];
}

/** The column or path for each role. Several have commas between them. */
export interface Mapping {
  id?: string;
  text?: string;
  image?: string;
  target?: string;
}

export interface Recognition {
  /** Such as `VQA questions`. */
  title: string;
  /** The number of texts, if it is known without reading them. */
  count?: number;
  mapping?: Mapping;
  /** Whether --split chooses among its texts. Otherwise it names the images. */
  hasSplits?: boolean;
  /** Whether it is a well-known file of Flickr's captions, whatever its name. */
  isFlickr?: boolean;
  /** Why it cannot be built until a column is named. */
  problem?: Error;
}

export type RecognizedSource = AnnotationFile & Recognition;

export interface SourceOptions extends SourceChoice {
  split?: string;
  /** Whether options say what the images are called, so that a guess at their split does not matter. */
  imagesAreNamed: boolean;
  /** With an image DB: the `norm_bb` that the trainer gets for an image, if the DB has that image. */
  storedBoxes?(image: ImageReference): Float32Array | undefined;
  /** For what a source has to hold on to, such as one side of a join. */
  spool: Spool;
  /** Takes the lines that the main thread sees to be no texts. */
  passedOver: PassedOverList;
}

export interface OpenSource<Setup, Batch> {
  total?: number;
  /** Copied to each thread. */
  setup: Setup;
  /** Unparsed, since parsing is most of the work. */
  batches: AsyncIterable<Batch> | Iterable<Batch>;
  /** Further JSON files for the DB's folder, by name, given which texts it has. */
  sideFiles?(hasText: (id: string) => boolean): Map<string, PyValue>;
}

/** JSON objects whose records are their own fields, the tokens and the image's name. Native code can encode these. */
export interface PlainItems {
  batch: JsonBatch;
  mapping: Required<Omit<Mapping, 'target'>>;
  /** Sorted ids of images that the source calls `imageKey(prefix, id)`. */
  usualIds: Float64Array;
  prefix: string;
  /** For any id. It throws for a bad one. */
  imageOf(id: string): ImageReference;
}

export interface BatchReader<Item = Example> {
  count: number;
  /** The texts of one item: mostly one, none if it is of another split. Throws for a bad item. */
  read(index: number): Item[];
  /** Where the items are: each one's line, or its row if the file has no lines. */
  places: ItemPlaces;
  /** The id of a bad item, as far as it can be told. It may throw, as `read` did. */
  idOf(index: number): string | undefined;
  /** Whether broken JSON spoils only its own item. */
  isLineWise?: boolean;
  plain?: PlainItems;
  /** The items that `read` found to be no texts. */
  passedOver?: PassedOverList;
  /** The splits of the items that `read` took. */
  splitsMet?: Set<string>;
}

type MaybePromise<T> = T | Promise<T>;

/** One layout of annotations. */
export interface TextFormat<Setup = unknown, Batch = unknown> {
  name: string;
  task: TextTask;
  /** The record's field for the tokens' pieces. */
  piecesField: string;
  /** Whether --id-field, --text-field and --image-field apply. */
  takesFields?: boolean;
  /** What to do about two texts with one id. */
  duplicateHint?: string;
  /** Whether its images are COCO's unless they have names, so that --split can say of which split. */
  splitNamesImages?: boolean;
  /** Undefined unless the file belongs to this layout. */
  recognize(file: AnnotationFile, choice: SourceChoice): Recognition | undefined;
  open(files: RecognizedSource[], options: SourceOptions, context: Context): MaybePromise<OpenSource<Setup, Batch>>;
  /** Runs on a worker thread. */
  reader(setup: Setup, batch: Batch): BatchReader;
}

export interface RecognizedFile extends RecognizedSource {
  format: TextFormat;
}
