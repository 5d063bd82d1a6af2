import { expect } from 'vitest';

export const hitsIn = (place) => place.getByRole('listbox', { name: 'Hits' }).getByRole('option');

/** The grid draws only the hits in sight, and says how many there are. */
export function expectHits(place, ids) {
  const drawn = (all) => ({
    count: Number(all[0]?.ariaSetSize),
    ids: all.map((option) => option.querySelector('[data-hit]').dataset.hit),
  });
  return expect
    .poll(() => hitsIn(place).evaluateAll(drawn), { timeout: 30_000 })
    .toSatisfy((shown) => shown.count === ids.length && shown.ids.every((id, rank) => id === ids[rank]), `${ids}`);
}

export async function copiedCommand({ app, page, button }) {
  await button('Hits').click();
  await page.getByRole('menuitem', { name: 'Copy as command' }).click();
  await page.getByText('Copied the command').waitFor();
  return app.evaluate(({ clipboard }) => clipboard.readText());
}
