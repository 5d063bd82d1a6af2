// Fills a new dataset, a sample at a time, in memory that does not grow.
import { createHash } from 'node:crypto';
import { BoxwoodError } from '../../base/errors.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import type { Database, Statement } from '../../storage/sqlite.ts';
import { addAttachment, type NewAttachment } from './attachments.ts';
import { typeTextColumns } from './cell-types.ts';
import { linkToContainer } from './containers.ts';
import { createDatasetFile } from './dataset-file.ts';
import { jsonText } from './field-values.ts';
import { FieldWriter } from './field-writer.ts';
import { RowBuffer } from './row-buffer.ts';
import { isConversation, type ContainerKind, type Member, type NewSample } from './sample.ts';
import { LATER_INDEXES } from './schema.ts';
import { makeIdsUnique, type RepeatedIds } from './unique-ids.ts';

const HASHED_AT_ONCE = 1 << 16;
/** FTS5 writes a piece of its index after each statement or full buffer, and must then merge the pieces. */
const INDEXED_AT_ONCE = 50_000;
const WORD_BUFFER_BYTES = 32 << 20;

export interface WrittenDataset {
  count: number;
  repeatedIds?: RepeatedIds;
  /** Of the ids, texts and photos' names and sizes. Tags and measured fields leave it as it is. */
  checksum: string;
}

export class DatasetWriter {
  readonly #folder: string;
  readonly #db: Database;
  readonly #fields: FieldWriter;
  readonly #rows: Record<'photos' | 'extras' | 'texts' | 'boxes', RowBuffer>;
  readonly #insert: Record<'words' | 'tags' | 'containers', Statement>;
  readonly #containers = new Map<string, number>();
  readonly #textColumns = new Set<string>();
  readonly #attachments: NewAttachment[] = [];
  readonly #hash = createHash('sha256');
  #unhashed = '';
  #count = 0;
  /** The samples whose words are in the index. */
  #indexed = 0;
  #hasConversations = false;

  /** `folder` is empty, and may be staged. */
  constructor(folder: string) {
    this.#folder = folder;
    const db = (this.#db = createDatasetFile(folder));
    this.#fields = new FieldWriter(db);
    this.#rows = {
      photos: new RowBuffer(db, 'photos', 8),
      extras: new RowBuffer(db, 'extras', 8),
      texts: new RowBuffer(db, 'texts', 6),
      boxes: new RowBuffer(db, 'boxes', 9),
    };
    this.#insert = {
      words: db.prepare(
        `INSERT INTO words (rowid, text) SELECT sample, group_concat(text, ' ') FROM texts WHERE sample >= ? GROUP BY sample`,
      ),
      tags: db.prepare('INSERT OR IGNORE INTO tags VALUES (?, ?)'),
      containers: db.prepare('INSERT INTO containers VALUES (?, ?, ?, ?, ?)'),
    };
    db.exec(`INSERT INTO words (words, rank) VALUES ('hashsize', ${WORD_BUFFER_BYTES})`);
  }

  get count(): number {
    return this.#count;
  }

  /** The number by which members name this folder or file. */
  container(kind: ContainerKind, path: string): number {
    let number = this.#containers.get(path);
    if (number === undefined) {
      const { relative, fingerprint } = linkToContainer(this.#folder, kind, path);
      this.#containers.set(path, (number = this.#containers.size));
      this.#insert.containers.run(number, kind, path, relative, fingerprint);
    }
    return number;
  }

  /** Says that these columns come from a file without types, such as a CSV file. */
  noteTextColumns(names: Iterable<string>): void {
    for (const name of names) this.#textColumns.add(name);
  }

  /** Keeps a fact about the whole dataset, such as the names of a label's numbers. */
  note(name: string, value: unknown): void {
    this.#db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(name, JSON.stringify(value));
  }

  /** The source vouches for how its ids lead to samples. `keys` is read once all samples are in. */
  attach(attachment: NewAttachment): void {
    this.#attachments.push(attachment);
  }

  add(sample: NewSample): void {
    const { id, photos, texts, boxes = [], extras = [], tags = [] } = sample;
    if (id === '') throw new BoxwoodError('bad-key', 'the id is empty');
    const row = this.#count;
    this.#fields.write(row, sample);
    this.#addMembers(this.#rows.photos, row, photos);
    this.#addMembers(this.#rows.extras, row, extras);
    for (const [position, { text, id, role, fields }] of texts.entries()) {
      this.#rows.texts.add([row, position, text, id, role, optionalJson(fields)]);
    }
    if (!this.#hasConversations && isConversation(sample)) this.#noteDialect(sample);
    const allText = texts.map(({ text }) => text).join('\n');
    for (const [position, { photo, label, x, y, width, height, fields }] of boxes.entries()) {
      this.#rows.boxes.add([row, position, photo, label, x, y, width, height, optionalJson(fields)]);
    }
    for (const tag of tags) this.#insert.tags.run(tag, row);
    this.#unhashed += `${id}\0${allText}\0${photos.map(({ name, size }) => `${name}\0${size}`).join('\0')}\n`;
    if (this.#unhashed.length > HASHED_AT_ONCE) this.#flushHash();
    if (++this.#count - this.#indexed === INDEXED_AT_ONCE) this.#indexWords();
  }

  finish(): WrittenDataset {
    for (const rows of [this.#fields, ...Object.values(this.#rows)]) rows.flush();
    this.#indexWords();
    typeTextColumns(this.#db, this.#textColumns);
    const repeatedIds = makeIdsUnique(this.#db);
    for (const added of this.#attachments) addAttachment({ db: this.#db, folder: this.#folder }, added);
    this.#db.exec('INSERT INTO tag_names SELECT DISTINCT tag FROM tags');
    this.#db.exec(`${LATER_INDEXES} COMMIT`);
    this.#flushHash();
    return { count: this.#count, repeatedIds, checksum: this.#hash.digest('hex') };
  }

  close(): void {
    this.#db.close();
  }

  #addMembers(rows: RowBuffer, row: number, members: readonly Member[]): void {
    for (const [position, { name, container, field, offset, size, item }] of members.entries()) {
      rows.add([row, position, name, container, field, offset, size, item]);
    }
  }

  #indexWords(): void {
    this.#rows.texts.flush();
    this.#insert.words.run(this.#indexed);
    this.#indexed = this.#count;
  }

  /** By the roles, unless the source has said. */
  #noteDialect({ texts }: NewSample): void {
    this.#hasConversations = true;
    const dialect = texts.some(({ role }) => role === 'user' || role === 'assistant') ? 'messages' : 'llava';
    this.#db.prepare("INSERT OR IGNORE INTO notes VALUES ('conversationDialect', ?)").run(JSON.stringify(dialect));
  }

  #flushHash(): void {
    this.#hash.update(this.#unhashed);
    this.#unhashed = '';
  }
}

function optionalJson(fields: PyDict | undefined): string | null {
  return fields?.size ? jsonText(fields) : null;
}
