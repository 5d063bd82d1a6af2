// What an output's boxwood.json says of the dataset that it was made from. With it, hits name their samples even where
// the dataset could not be changed to hold the attachment.
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { Links } from '../../storage/links.ts';
import { readProvenance } from '../../storage/provenance.ts';
import type { Keying } from './attachments.ts';

/** A map of an index of a store of a text DB's texts. */
const LONGEST_LINEAGE = 4;

/** The option `samples`. */
export interface MadeFrom extends Keying {
  dataset: string;
  /** Of what the filter kept. */
  rowsDigest?: string;
}

export interface Ancestor {
  path: string;
  madeFrom?: MadeFrom;
  /** The one thing whose ids it took over. */
  source?: string;
  links: Links;
}

/** `path`, and then whatever handed its ids down to it. It reads no data, so it does not tell whether they changed. */
export function lineageOf(path: string): Ancestor[] {
  const lineage = [ancestorAt(path)];
  for (let last = lineage[0]; last.source !== undefined && lineage.length < LONGEST_LINEAGE;) {
    lineage.push((last = ancestorAt(last.links.place(last.source))));
  }
  return lineage;
}

function ancestorAt(path: string): Ancestor {
  try {
    const provenance = isFolder(path) ? readProvenance<{ samples: MadeFrom; ids: string }>(path) : undefined;
    const { sources = [], options = {}, links } = provenance ?? {};
    const madeFrom = typeof options.samples?.dataset === 'string' ? options.samples : undefined;
    const source = sources.length === 1 && options.ids === undefined && !madeFrom ? sources[0] : undefined;
    return { path, madeFrom, source, links: new Links(path, links) };
  } catch (error) {
    // A damaged store is no reason to refuse a search of its index.
    if (!(error instanceof BoxwoodError)) throw error;
    return { path, links: new Links(path) };
  }
}
