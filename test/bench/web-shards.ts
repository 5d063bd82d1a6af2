// Shards like img2dataset's, with captions whose words follow Zipf's law. The photos are zeros, unless some are given.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../core/base/random.ts';

const SAMPLES_PER_SHARD = 10_000;
const WORDS = 30_000;

export const wordOfRank = (rank) => `w${(rank * 7919).toString(36)}`;

/**
 * `like` is `python` for the pax headers, text files and photo sizes that img2dataset gives, or `small` for shards that
 * hold the same facts in a tenth of the room.
 */
export function writeWebShards(folder, count, like, photos = []) {
  mkdirSync(folder, { recursive: true });
  const random = new Random(1);
  const words = Array.from({ length: WORDS }, (_, rank) => wordOfRank(rank + 1));
  const word = () => words[Math.floor(WORDS ** random.fraction()) - 1];
  const largest = Math.max(0, ...photos.map(({ length }) => length + 512));
  const shard = Buffer.alloc(SAMPLES_PER_SHARD * (like === 'python' ? 32_000 : 2_600 + largest));
  for (let first = 0; first < count; first += SAMPLES_PER_SHARD) {
    let end = 0;
    const put = (name, content, type = '0') => {
      if (like === 'python' && type === '0') put('././@PaxHeader', '28 mtime=1747969200.1234567\n', 'x');
      const size = typeof content === 'number' ? content : content.length;
      writeHeader(shard.subarray(end, end + 512), name, size, type);
      if (typeof content === 'string') shard.write(content, end + 512, 'latin1');
      else if (typeof content !== 'number') content.copy(shard, end + 512);
      end += 512 + Math.ceil(size / 512) * 512;
    };
    shard.fill(0);
    for (let row = first; row < Math.min(count, first + SAMPLES_PER_SHARD); row++) {
      const key = String(row).padStart(9, '0');
      const caption = Array.from({ length: 6 + random.below(16) }, word).join(' ');
      const url = `https://images.example.org/uploads/2020/${word()}-${word()}-${random.uint32()}.jpg`;
      const sizes = {
        width: 256,
        height: 256,
        original_width: 50 + random.below(900),
        original_height: 50 + random.below(900),
      };
      const facts = { caption, url, key, status: 'success', error_message: null, ...sizes, exif: '{}' };
      put(`${key}.jpg`, photos[row % photos.length] ?? (like === 'python' ? 8_000 + random.below(16_000) : 0));
      put(`${key}.json`, JSON.stringify({ ...facts, similarity: random.fraction() / 2 }, null, 4));
      if (like === 'python') put(`${key}.txt`, caption);
    }
    writeFileSync(
      join(folder, `${String(first / SAMPLES_PER_SHARD).padStart(5, '0')}.tar`),
      shard.subarray(0, end + 1024),
    );
  }
  return folder;
}

function writeHeader(header, name, size, type) {
  header.write(name, 0, 'latin1');
  header.write(`${size.toString(8).padStart(11, '0')}\0${'0'.repeat(11)}\0        ${type}`, 124, 'latin1');
  header.write('ustar\x0000', 257, 'latin1');
  let sum = 0;
  for (let at = 0; at < 265; at++) sum += header[at];
  header.write(`${sum.toString(8).padStart(6, '0')}\0`, 148, 'latin1');
}
