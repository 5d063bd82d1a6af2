import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/files.ts';
import { blotches, jpegOf } from '../../support/photos.ts';
import { python } from '../../support/python.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { scan, scanFiles, turns } from './scanned.ts';

test.for([
  ['jpeg', {}],
  ['jpeg', { progressive: true }],
  ['png', {}],
  ['webp', {}],
  ['gif', {}],
])('a %s file that is cut anywhere is truncated (%j)', async ([format, options]) => {
  const whole = await blotches(1, 640, 480)
    .withExif({ IFD0: { Make: 'x' } })
    .toFormat(format, options)
    .toBuffer();
  const lengths = [14, 200, whole.length >> 1, whole.length - 100, whole.length - 13];
  const cut = Object.fromEntries(lengths.map((length) => [`${length}.${format}`, whole.subarray(0, length)]));
  const { field, problemsByCode } = await scanFiles({
    ...cut,
    whole,
    padded: Buffer.concat([whole, Buffer.alloc(99)]),
  });
  expect(Object.keys(field('problem'))).toEqual(Object.keys(cut));
  expect(problemsByCode).toEqual({ truncated: lengths.length });
  expect(['width', 'height', 'bytes', 'format'].map((name) => field(name).whole)).toEqual([
    640,
    480,
    whole.length,
    format,
  ]);
});

test('each kind of broken file has its code, and a harmless warning has none', async () => {
  const [jpeg, png] = [await jpegOf(1), await blotches(2).png().toBuffer()];
  const bomb = Buffer.from(png);
  for (const at of [16, 20]) bomb.writeUInt32BE(100_000, at);
  bomb.writeUInt32BE(crc32(bomb.subarray(12, 29)), 29);
  const tables = jpeg.indexOf('ffc4', 0, 'hex');
  const files = {
    'empty.jpg': '',
    'page.jpg': '<!DOCTYPE html><html><svg></svg>404</html>',
    'drawing.jpg': '<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    'bomb.png': bomb,
    'noise.png': Buffer.from(png).fill(7, 2000, 3000),
    'no tables.jpg': Buffer.from(jpeg).fill(0xee, tables + 5, tables + 20),
    'closed early.jpg': Buffer.concat([jpeg.subarray(0, jpeg.length >> 1), jpeg.subarray(-2)]),
    'zero tail.jpg': Buffer.from(jpeg).fill(0, jpeg.length >> 1),
    'really png.jpg': png,
    'stray bytes.JPEG': Buffer.concat([jpeg.subarray(0, tables), Buffer.from('abc'), jpeg.subarray(tables)]),
  };
  const samples = [...Object.keys(files), 'gone.jpg', '../outside.jpg'].map((id) => ({ id, photos: [id] }));
  const { field, problems } = await scanFiles(files, [...samples, { id: 'no photo' }]);
  expect(field('problem')).toEqual({
    'empty.jpg': 'empty-file',
    'page.jpg': 'not-a-photo',
    'drawing.jpg': 'not-a-photo',
    'bomb.png': 'too-large',
    'noise.png': 'undecodable',
    'no tables.jpg': 'undecodable',
    'closed early.jpg': 'truncated',
    'zero tail.jpg': 'truncated',
    'really png.jpg': 'wrong-type',
    'gone.jpg': 'missing',
    '../outside.jpg': 'missing',
    'no photo': 'missing',
  });
  expect(problems).toBe(12);
  expect(field('format')).toMatchObject({ 'really png.jpg': 'png', 'drawing.jpg': 'svg' });
  expect([field('bytes')['empty.jpg'], field('width')['bomb.png']]).toEqual([0, 100_000]);
});

test('nothing that Pillow writes is called broken', async (context) => {
  const [photos, dataset] = [tempFolder(), `${tempFolder()}/dataset`];
  python(context)(
    `
    from PIL import Image
    image = Image.effect_mandelbrot((150, 100), (-2, -1, 1, 1), 50)
    modes = {"jpg": "L RGB CMYK", "png": "1 L LA P RGBA I;16", "bmp": "1 P RGB", "tif": "1 RGB CMYK F I;16",
             "webp": "RGBA", "gif": "P", "avif": "RGB", "jp2": "RGB", "ppm": "RGB", "tga": "RGB"}
    for extension, names in modes.items():
        for mode in names.split():
            image.convert(mode).save(f"{args}/{mode} {extension}.{extension}")
    image.save(f"{args}/moving.gif", append_images=[image.rotate(9)])
    image.save(f"{args}/two.jpg", "MPO", save_all=True, append_images=[image.rotate(9)])
    open(f"{args}/cut.bmp", "wb").write(open(f"{args}/RGB bmp.bmp", "rb").read()[:-500])`,
    photos,
  );
  await runOperation('dataset create', { sources: [photos], out: dataset });
  const { field, undecoded, warnings } = await scan(dataset);
  expect(field('problem')).toEqual({ 'cut.bmp': 'truncated' });
  expect(new Set(Object.values(field('width')))).toEqual(new Set([150]));
  expect([undecoded, warnings]).toEqual([6, [expect.stringContaining('6 photos could not be checked in full')]]);
});

test('a blank text is a problem, and so is none where most have one', async () => {
  const texts = { fine: ['a dog'], none: [], blank: [' \n\u200b'], second: ['a cat', ''] };
  const samples = Object.entries(texts).map(([id, texts]) => ({ id, texts, photos: ['a.jpg'] }));
  const { field } = await scanFiles({ 'a.jpg': jpegOf(1) }, samples);
  expect(field('problem')).toEqual({ none: 'empty-text', blank: 'empty-text', second: 'empty-text' });
  const mostlyBare = [...samples, ...['x', 'y'].map((id) => ({ id, photos: ['a.jpg'] }))];
  const few = await scanFiles({ 'a.jpg': jpegOf(1) }, mostlyBare);
  expect(few.field('problem')).toEqual({ blank: 'empty-text', second: 'empty-text' });
});

test("a conversation's marks must be as many as its photos", async () => {
  const { field } = await scanFiles({ 'a.jpg': jpegOf(1) }, [
    { id: 'one', photos: ['a.jpg'], texts: turns('<image>\nWhat?', 'That.') },
    { id: 'two', photos: ['a.jpg', 'a.jpg'], texts: turns('<image>', 'A.', 'And <IMG_CONTEXT>?', 'B.') },
    { id: 'text only', texts: turns('Hello', 'Hi') },
    { id: 'no mark', photos: ['a.jpg'], texts: turns('What?', 'That.') },
    { id: 'no photo', texts: turns('<image> What?', 'That.') },
    { id: 'second gone', photos: ['a.jpg', 'b.jpg'], texts: turns('<image><image>', 'Two.') },
  ]);
  expect(field('problem')).toEqual({ 'no mark': 'image-marks', 'no photo': 'image-marks', 'second gone': 'missing' });
});
