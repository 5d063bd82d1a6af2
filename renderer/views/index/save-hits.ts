import { counted } from '../../../core/base/wording.ts';
import type { Neighbours } from '../../../core/tools/browsing/neighbours.ts';
import type { Question } from '../../../core/tools/browsing/questions.ts';
import { saveText } from '../../state/system.ts';
import { workbench } from '../../state/workbench.svelte.ts';

const FORMAT_VERSION = 1;

/** Asks where, and writes the query and its hits as JSON. */
export async function saveHits(index: string, question: Question, found: Neighbours, where?: string): Promise<void> {
  const hits = found.hits.map(({ id, score, card, row, text, metadata, sample }, place) => ({
    rank: place + 1,
    id,
    score,
    sample: sample?.id,
    image: card?.key,
    row,
    photo: card?.photo,
    text: text ?? sample?.text ?? card?.captions[0],
    metadata,
  }));
  const query = found.query ? { id: found.query.id } : question;
  const document = { formatVersion: FORMAT_VERSION, index, query, where, score: found.scoreMeaning, hits };
  const file = await saveText('hits.json', `${JSON.stringify(document, null, 2)}\n`);
  if (file) workbench.announce(`Saved ${counted(hits.length, 'hit')} to ${file}`);
}
