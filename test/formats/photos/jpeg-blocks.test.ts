import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { blockMeans } from '../../../core/formats/photos/jpeg-blocks.ts';
import { readPlainJpeg } from '../../../core/formats/photos/plain-jpeg.ts';
import { tempFolder } from '../../support/files.ts';
import { blotches } from '../../support/photos.ts';
import { python } from '../../support/python.ts';

function meansOf(bytes) {
  const jpeg = readPlainJpeg(bytes);
  return jpeg && blockMeans(jpeg);
}

test("block means are libjpeg's picture at an eighth, for every sampling and with restarts", async (context) => {
  const folder = tempFolder();
  await blotches(1, 203, 117).png().toFile(`${folder}/source.png`);
  const cases = python(context)(
    `
    from PIL import Image
    source, result = Image.open(args + "/source.png"), []
    options = [dict(subsampling=0, quality=100), dict(subsampling=1, optimize=True), dict(quality=20), dict(restart_marker_blocks=5)]
    for number, (mode, option) in enumerate([("RGB", each) for each in options] + [("L", {})]):
        path = f"{args}/{number}.jpg"
        source.convert(mode).save(path, **option)
        small = Image.open(path)
        small.draft("YCbCr" if mode == "RGB" else "L", (1, 1))
        result.append({"path": path, "planes": [list(band.tobytes()) for band in small.split()[:3 if number == 0 else 1]]})`,
    folder,
  );
  for (const { path, planes } of cases) {
    const means = meansOf(readFileSync(path));
    expect(means[0].extent).toEqual({ width: 203 / 8, height: 117 / 8 });
    for (const [index, expected] of planes.entries()) {
      const { values, width } = means[index];
      const errors = expected.map((value, at) => Math.abs(value - values[Math.floor(at / 26) * width + (at % 26)]));
      expect(Math.max(...errors), path).toBeLessThanOrEqual(1);
    }
  }
}, 600_000);

test('progressive, turned and CMYK photos are left to sharp', async () => {
  const others = [
    blotches(1).jpeg({ progressive: true }),
    blotches(1).withMetadata({ orientation: 6 }).jpeg(),
    blotches(1).toColourspace('cmyk').jpeg(),
  ];
  for (const other of others) expect(meansOf(await other.toBuffer())).toBeUndefined();
  expect(meansOf(await blotches(1).withMetadata({ orientation: 1 }).jpeg().toBuffer())).toHaveLength(3);
});

test('a damaged file is refused, unless libjpeg reads it too', async () => {
  const [whole, random] = [await blotches(1, 24, 20).jpeg().toBuffer(), new Random(1)];
  for (let length = 0; length < whole.length; length++) expect(meansOf(whole.subarray(0, length))).toBeUndefined();
  let refused = 0;
  for (let round = 0; round < 3 * whole.length; round++) {
    const bytes = Buffer.from(whole);
    bytes[2 + (round % (whole.length - 2))] ^= 1 << random.below(8);
    if (meansOf(bytes)) await sharp(bytes, { failOn: 'error' }).raw().toBuffer();
    else refused++;
  }
  expect(refused).toBeGreaterThan(whole.length / 2);
}, 60_000);
