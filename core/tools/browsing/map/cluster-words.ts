// The words that tell a cluster's texts from all the others.

const STOP_WORDS = new Set(
  `about above across after again against all along also am an and another any are around as at be because been before
  behind being below beside between both but by can could did do does doing down during each few for from front had has
  have having he her here hers him his how if image in inside into is it its just like may me more most my near next no
  nor not of off on one only onto or other others our out over own photo picture same several she should shows so some
  something such than that the their them then there these they this those through to too toward towards two under
  until up very was we were what when where which while who whom why will with would you your com http https www jpg png`.split(
    /\s+/,
  ),
);
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTERS_READ = 600;
const WORDS_IN_NAME = 2;
/** Of a cluster's texts. A rarer word would misname it. */
const LEAST_SHARE = 0.06;
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** Each once. */
export function wordsOf(text: string): string[] {
  const runs =
    text
      .slice(0, LETTERS_READ)
      .normalize()
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{M}\p{N}]*/gu) ?? [];
  const words = runs.flatMap((run) =>
    UNSPACED.test(run) ? Array.from(segmenter.segment(run), ({ segment }) => segment) : run,
  );
  return [...new Set(words)].filter((word) => (word.length > 1 || UNSPACED.test(word)) && !STOP_WORDS.has(word));
}

/** Returns what names some of `texts`, each of which is a list of words. The name is empty if no word stands out. */
export function namer(texts: string[][]): (some: string[][]) => string {
  const overall = tally(texts);
  return (some) => {
    const scored = [...tally(some)].flatMap(([word, count]): [string, number][] => {
      const share = count / some.length;
      const lift = share / ((overall.get(word) ?? count) / texts.length);
      return count > 1 && share >= LEAST_SHARE && lift > 1.2 ? [[word, share * Math.log(lift)]] : [];
    });
    scored.sort((a, b) => b[1] - a[1]);
    const name: string[] = [];
    for (const [word, score] of scored) {
      if (name.length === WORDS_IN_NAME || score < scored[0][1] / 8) break;
      if (!name.some((other) => isSameStem(word, other))) name.push(word);
    }
    return name.join(', ');
  };
}

function tally(texts: string[][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const words of texts) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** As in dog and dogs, or riding and rides. */
function isSameStem(...words: [string, string]): boolean {
  const [first, second] = words.map((word) => word.replace(/(?<=...)(ing|ers?|e?s|ed|e)$/, ''));
  return first === second;
}
