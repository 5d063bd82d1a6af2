// Texts on a few topics, whose vectors cluster by topic.
import { Random } from '../../core/base/random.ts';

export const TOPICS = ['dog runs', 'guitar plays', 'wave breaks', 'market opens'];

export function topicText(topic, number) {
  return `The ${TOPICS[topic]} with the ${['red', 'blue', 'green'][number % 3]} one`;
}

/** By id, for the `store` of a `workspace`. */
export function topicVectors(topicsById) {
  const random = new Random(1);
  const vectorOf = (topic) => Array.from({ length: 8 }, (_, axis) => random.normal() + 12 * Number(axis === topic));
  return Object.fromEntries(topicsById.map(([id, topic]) => [id, vectorOf(topic)]));
}
