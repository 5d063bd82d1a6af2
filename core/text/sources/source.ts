import type { Context } from '../../base/context.ts';
import type { Place } from '../../base/errors.ts';
import type { JsonOutline } from '../../formats/json-outline.ts';
import type { PyDict } from '../../formats/python-json.ts';
import type { ImageReference } from '../image-resolver.ts';
import type { Spool } from '../spool.ts';
import type { TextTask } from '../tasks.ts';

export interface AnnotationFile {
  path: string;
  /** Absent unless the file is one JSON document. */
  json?: JsonOutline;
}

/** One text, before it is tokenised. */
export interface Example {
  id: string;
  text: string;
  /** NLVR2 has two. */
  image: ImageReference | ImageReference[];
  /** The record's fields before the tokens and the image name. The record is built in this map. */
  fields: PyDict;
  /** Those after them. */
  laterFields?: PyDict;
}

export interface SourceOptions {
  /** The table from answer to label. */
  answers?: string;
  /** Whether options say what the images are called, so that a guess at their split does not matter. */
  imagesAreNamed: boolean;
  /** For what a source has to hold on to, such as one side of a join. */
  spool: Spool;
}

export interface OpenSource<Setup, Batch> {
  total: number;
  /** Copied to each thread. */
  setup: Setup;
  /** Unparsed, since parsing is most of the work. */
  batches: AsyncIterable<Batch>;
}

export interface BatchReader {
  count: number;
  /** Throws for a bad item. */
  read(index: number): Example;
  placeOf(index: number): Place;
}

/** One layout of annotations. */
export interface TextFormat<Setup = unknown, Batch = unknown> {
  name: string;
  task: TextTask;
  /** The record's field for the tokens' pieces. */
  piecesField: string;
  /** What the file is and how many items it holds, if it belongs to this layout. */
  recognize(file: AnnotationFile): { title: string; count: number } | undefined;
  open(files: AnnotationFile[], options: SourceOptions, context: Context): Promise<OpenSource<Setup, Batch>>;
  /** Runs on a worker thread. */
  reader(setup: Setup, batch: Batch): BatchReader;
}
