// The order in which records reach batches. It follows from the seed alone.
import type { Random } from '../../../base/random.ts';
import type { RowRef } from '../../../data/tfrecords/column-batch.ts';

/** Files that are read at once, and how many records each gives in its turn. */
const OPEN_STREAMS = 4;
const RECORDS_PER_TURN = 4;

/** Takes turns among a few streams, starting the next stream when one ends. Each inflates on a thread of its own. */
export async function* interleave(streams: AsyncGenerator<RowRef[]>[]): AsyncGenerator<RowRef[]> {
  const waiting = streams.map((stream) => ({ stream, rows: [] as RowRef[], next: 0 }));
  const open = waiting.splice(0, OPEN_STREAMS);
  try {
    let mixed: RowRef[] = [];
    for (let turn = 0; open.length > 0; turn++) {
      const slot = open[(turn %= open.length)];
      if (slot.next === slot.rows.length) {
        yield mixed;
        mixed = [];
        const { done, value } = await slot.stream.next();
        if (done) open.splice(turn, 1, ...waiting.splice(0, 1));
        else [slot.rows, slot.next] = [value, 0];
      }
      for (let taken = 0; taken < RECORDS_PER_TURN && slot.next < slot.rows.length; taken++)
        mixed.push(slot.rows[slot.next++]);
    }
  } finally {
    for (const { stream } of open) await stream.return(undefined);
  }
}

/** Holds `size` rows, and for each one that arrives lets a random one go. */
export async function* shuffleThrough(
  rows: AsyncIterable<RowRef[]>,
  size: number,
  random: Random,
): AsyncGenerator<RowRef[]> {
  const held: RowRef[] = [];
  for await (const arrivals of rows) {
    const leaving: RowRef[] = [];
    for (const row of arrivals) {
      if (held.length < size) held.push(row);
      else {
        const slot = random.below(size);
        leaving.push(held[slot]);
        held[slot] = row;
      }
    }
    yield leaving;
  }
  yield random.shuffle(held);
}

/** Groups of `size` rows. The last may be short. */
export async function* inGroups(rows: AsyncIterable<RowRef[]>, size: number): AsyncGenerator<RowRef[]> {
  let group: RowRef[] = [];
  for await (const arrivals of rows) {
    for (const row of arrivals) {
      if (group.push(row) < size) continue;
      yield group;
      group = [];
    }
  }
  if (group.length > 0) yield group;
}
