// A dataset of six photos with two captions each, but one for the last, and DBs that are attached to it.
import { writeFileSync } from 'node:fs';
import { extractionWorkspace } from './extraction.ts';
import { captionText, writeJson, writeVocabulary } from './texts.ts';

/** Sample `n` has the photo `n.png`, and the texts `n1` and `n2`. Samples 1 to 3 are tagged `few`. */
export async function attachedWorkspace() {
  const numbers = [1, 2, 3, 4, 5, 6];
  const space = await extractionWorkspace(Object.fromEntries(numbers.map((n) => [`${n}.png`, 40 * n])));
  const { at, run, photos, extract } = space;
  writeFileSync(at('model/objects_vocab.txt'), 'reddish\ngreenish\nbluish\n');
  const ids = numbers.flatMap((n) => [10 * n + 1, 10 * n + 2]).slice(0, -1);
  const captions = writeJson(at('captions.json'), {
    images: numbers.map((id) => ({ id, file_name: `${id}.png`, place: `room ${id}` })),
    annotations: ids.map((id) => ({ id, image_id: Math.floor(id / 10), caption: captionText(id) })),
  });
  const dataset = at('reds');
  await run('dataset create', { sources: [captions], photos, out: dataset });
  await run('dataset tag', { dataset, where: "place < 'room 4'", add: ['few'] });
  const images = (await extract({ source: dataset, out: at('regions') })).path;
  const tokenizer = writeVocabulary(at('vocab.txt'));
  const texts = (await run('text build', { files: [dataset], images, tokenizer, out: at('texts.db'), threads: 1 }))
    .path;
  const tagged = async (tag) =>
    (await run('dataset list', { dataset })).samples.flatMap(({ id, tags }) => (tags.includes(tag) ? id : []));
  return { ...space, dataset, images, texts, tagged };
}
