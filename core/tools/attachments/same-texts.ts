// Text ids are often plain numbers, which the text DB of any other dataset has too. Its words tell.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { targetFinder, type IdWay } from '../../data/datasets/id-ways.ts';
import { TextDb } from '../../data/text/text-db.ts';

const TEXTS_COMPARED = 500;

/** A text that is decoded from tokens has lost its case, its accents and its spacing. */
function lettersOf(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

export function requireSameTexts(dataset: Dataset, path: string, way: IdWay, context: Context): void {
  const db = new TextDb(path);
  try {
    const stride = Math.ceil(db.count / TEXTS_COMPARED);
    const ids = db.ids.filter((_, index) => index % stride === 0);
    const pairs = targetFinder(
      dataset,
      way,
    )(ids).flatMap((targets, index) => {
      const theirs = targets === 'ambiguous' || targets.length === 0 ? undefined : db.textOf(db.read(ids[index]));
      if (theirs === undefined || targets === 'ambiguous') return [];
      const [{ row, part }] = targets;
      const texts = dataset
        .samples([row])[0]
        .texts.filter((_, at) => part?.modality !== 'text' || at === part.position);
      return [{ key: ids[index], isSame: texts.some(({ text }) => lettersOf(text) === lettersOf(theirs)) }];
    });
    const others = pairs.filter(({ isSame }) => !isSame);
    if (others.length === 0) return;
    const reason = `${others.length} of ${pairs.length} texts that were compared differ from the dataset's of the same id`;
    if (2 * others.length > pairs.length) throw new BoxwoodError('bad-value', reason, { path, key: others[0].key });
    context.warn(`${path}: ${reason}, such as ${JSON.stringify(others[0].key)}`);
  } finally {
    db.close();
  }
}
