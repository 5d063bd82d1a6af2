// What a dataset consists of.
import type { PyDict, PyValue } from '../../formats/json/python-json.ts';
import type { Link } from '../../storage/links.ts';

export type FieldValue = PyValue | Uint8Array;

export type ContainerKind = 'folder' | 'tar' | 'tar.gz' | 'zip' | 'parquet';

/** A folder or file that holds photos. */
export interface Container {
  number: number;
  kind: ContainerKind;
  link: Link;
}

/** Where a photo's bytes are, or those of another file of a sample. */
export interface Member {
  /** Its path in the folder or archive. Without a container, what the source calls it, such as a URL. */
  name: string;
  /** The container's number. Absent if the source only names the photo. */
  container?: number;
  /** The WebDataset field, such as `jpg` or `seg.png`, or the Parquet column. */
  field?: string;
  /** In a tar, where the bytes begin once it is inflated; in a zip, where the header does. In Parquet, the row. */
  offset?: number;
  /** Absent if the file was missing. */
  size?: number;
  /** Its place in a Parquet cell that is a list. */
  item?: number;
}

export interface SampleText {
  text: string;
  /** The source's own id for this text. */
  id?: string;
  /** Who speaks, in a conversation, in the source's words: `human`, `assistant`. */
  role?: string;
  /** What the source says of this text alone, such as a question's answers. */
  fields?: PyDict;
}

/** A labelled box, in pixels from the top left of the photo as it is stored. */
export interface Box {
  label: string;
  x: number;
  y: number;
  width: number;
  height: number;
  /** The position of its photo in the sample. */
  photo: number;
  fields?: PyDict;
}

/** A sample as a source gives it. */
export interface NewSample {
  id: string;
  photos: Member[];
  texts: SampleText[];
  boxes?: Box[];
  /** Files that are neither photo, text nor fields, such as a shard's `npy` members. */
  extras?: Member[];
  fields: ReadonlyMap<string, FieldValue>;
  tags?: string[];
}

export interface Sample extends Required<NewSample> {
  /** Its place in the dataset, from 0. */
  row: number;
}

export function isConversation({ texts }: Pick<NewSample, 'texts'>): boolean {
  return texts[0]?.role !== undefined;
}

/** The id of a text in a text DB or among vectors: the source's own, else the sample's, with `#0`, `#1`… for several. */
export function textIdOf({ id, texts }: Pick<NewSample, 'id' | 'texts'>, position: number): string {
  return texts[position].id ?? (texts.length === 1 ? id : `${id}#${position}`);
}

/** The id of a photo among vectors: the sample's, with `#0`, `#1`… for several. Names may repeat between shards. */
export function photoIdOf({ id, photos }: Pick<NewSample, 'id' | 'photos'>, position: number): string {
  return photos.length === 1 ? id : `${id}#${position}`;
}
