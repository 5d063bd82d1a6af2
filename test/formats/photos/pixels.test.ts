import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { decodePixels } from '../../../core/formats/photos/pixels.ts';
import { interpolateLikeTorch, resizeLikePillow } from '../../../core/formats/photos/resize.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { blotches, jpegOf } from '../../support/photos.ts';
import { python } from '../../support/python.ts';

const meanError = (ours, theirs) =>
  ours.reduce((sum, value, at) => sum + Math.abs(value - theirs[at]), 0) / ours.length;

test('photos of every mode and rotation decode to the pixels that Pillow gives', async (context) => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'source'), await blotches(1, 48, 32).png().toBuffer());
  const expected = python(context)(
    `
    import os
    from PIL import Image, ImageOps
    os.chdir(args)
    source = Image.open("source").convert("RGB")
    faded = source.convert("RGBA")
    faded.putalpha(source.getchannel("G"))
    for name, image in {"rgb.jpg": source, "grey.jpg": source.convert("L"), "cmyk.jpg": source.convert("CMYK"),
                        "alpha.png": faded, "grey-alpha.png": faded.convert("LA"), "palette.png": source.convert("P"),
                        "bits.png": source.convert("1"), "plain.gif": source, "plain.tiff": source}.items():
        image.save(name)
    faded.save("alpha.webp", lossless=True, exact=True)
    source.save("progressive.jpg", progressive=True)
    for turn in range(2, 9):
        exif = Image.Exif()
        exif[0x0112] = turn
        source.save(f"turn{turn}.jpg", exif=exif)
    os.remove("source")
    upright = {name: ImageOps.exif_transpose(Image.open(name)).convert("RGB") for name in os.listdir()}
    result = {name: [*image.size, list(image.tobytes())] for name, image in upright.items()}`,
    folder,
  );
  expect(Object.keys(expected)).toHaveLength(18);
  for (const name of readdirSync(folder)) {
    const { width, height, rgb } = await decodePixels(readFileSync(join(folder, name)));
    expect([name, width, height, rgb.length]).toEqual([name, ...expected[name].slice(0, 2), expected[name][2].length]);
    expect(meanError(rgb, expected[name][2]), name).toBe(0);
  }
});

test('16 bits a channel keep their brightness', async () => {
  const plain = await decodePixels(await blotches(1).png().toBuffer());
  const deep = await decodePixels(await blotches(1).toColourspace('rgb16').png().toBuffer());
  expect(meanError(deep.rgb, plain.rgb)).toBeLessThan(1);
});

test('a file that gives no pixels says why', async () => {
  const jpeg = await jpegOf(1);
  const png = await blotches(1).png().toBuffer();
  const huge = Buffer.from(png);
  huge.writeUInt32BE(2_000_000, 16);
  const bmp = Buffer.alloc(100);
  bmp.write('BM');
  bmp[14] = 40;
  for (const [bytes, code, words] of [
    [Buffer.alloc(0), 'empty-input', 'no bytes'],
    [Buffer.from('<!DOCTYPE html><html></html>'), 'unknown-format', 'page'],
    [jpeg.subarray(0, jpeg.length >> 1), 'truncated', 'cut short'],
    [huge, 'limit-exceeded', '2,000,000 by 180'],
    [Buffer.from(png).fill(7, 200, 900), 'corrupt', 'damaged'],
    [bmp, 'unsupported-format', 'BMP'],
  ]) {
    expect(await failureOf(decodePixels(bytes))).toMatchObject({ code, message: expect.stringContaining(words) });
  }
});

function noisyCases(count) {
  const random = new Random(3);
  const side = () => 1 + Math.floor(random.fraction() * 60);
  return Array.from({ length: count }, () => {
    const [width, height] = [side(), side()];
    const rgb = Array.from({ length: width * height * 3 }, () => Math.floor(random.fraction() * 256));
    return { pixels: { width, height, rgb }, to: { width: side(), height: side() } };
  });
}

test("resizing gives Pillow's bytes", (context) => {
  const cases = noisyCases(60);
  const expected = python(context)(
    `
    from PIL import Image
    size = lambda of: (of["width"], of["height"])
    def resized(case, how):
        image = Image.frombytes("RGB", size(case["pixels"]), bytes(case["pixels"]["rgb"]))
        return list(image.resize(size(case["to"]), how).tobytes())
    result = [[resized(case, how) for how in (Image.BILINEAR, Image.BICUBIC)] for case in args]`,
    cases,
  );
  cases.forEach(({ pixels, to }, index) => {
    const ours = ['bilinear', 'bicubic'].map((filter) => [...resizeLikePillow(pixels, to, filter).rgb]);
    expect(ours, JSON.stringify([pixels.width, pixels.height, to])).toEqual(expected[index]);
  });
});

test("interpolating gives torch's floats", (context) => {
  const cases = noisyCases(20);
  const expected = python(context, 'torch')(
    `
    import torch
    def resized(pixels, to):
        green = torch.tensor(pixels["rgb"][1::3]).float().reshape(1, 1, pixels["height"], pixels["width"])
        return torch.nn.functional.interpolate(green, (to["height"], to["width"]), mode="bilinear").flatten().tolist()
    result = [resized(**case) for case in args]`,
    cases,
  );
  cases.forEach(({ pixels, to }, index) => {
    expect(meanError(interpolateLikeTorch(pixels, 1, to), expected[index])).toBeLessThan(2e-4);
  });
});
