import { toBoxwoodError } from '../base/errors.ts';
import { displayText } from './image-cards.ts';
import { textDbs } from './open-datasets.ts';
import { pageOf, type Page, type PageRange } from './page.ts';

export interface TextRow {
  id: string;
  /** Without CLS and SEP. */
  tokenCount: number;
  text: string;
  /** The keys of its images. */
  images: string[];
  /** A bad record spoils its own row only. */
  error?: string;
}

export function textPage(path: string, range: PageRange): Page<TextRow> {
  const db = textDbs.get(path);
  return pageOf(db.count, range, (index) => {
    const row = { id: db.listing.nameAt(index), tokenCount: db.lengths[index] };
    try {
      return { ...row, text: displayText(db, row.id), images: db.imagesAt(index) };
    } catch (error) {
      return { ...row, text: '', images: [], error: toBoxwoodError(error).reason };
    }
  });
}
