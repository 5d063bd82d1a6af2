// Native shortcuts. Each may decline its input, but what it takes it must read as the general code does.
import { deepStrictEqual, ok } from 'node:assert';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import { BoxwoodError } from '../../../core/base/errors.ts';
import { convertImages } from '../../../core/data/images/convert.ts';
import { NativeConverter } from '../../../core/data/images/native-convert.ts';
import { filesItem } from '../../../core/data/images/sources/image-files.ts';
import { DEFAULT_RULE } from '../../../core/data/images/variants.ts';
import { toFloat16 } from '../../../core/formats/arrays/array-values.ts';
import { encodeNpz } from '../../../core/formats/arrays/npz.ts';
import { inflate } from '../../../core/formats/bytes/deflate.ts';
import { kernels } from '../../../core/native/kernels.ts';
import { featureArrays } from '../../support/features.ts';
import { damagedFiles } from '../target.ts';
import { zipMember } from './arrays.ts';

const NAME = 'coco_train2014_000000000001.npz';
const SETTINGS = { variant: { rule: DEFAULT_RULE, compressed: false }, keepOrder: false, naming: {}, alreadyCut: [] };

async function convertBothWays(path) {
  const item = filesItem([{ format: 'npz', path }], 1);
  const converter = new NativeConverter(SETTINGS, 1);
  const native = await converter.run(item)?.finally(() => converter.close());
  const [{ error, value }] = (await (await convertImages.prepare(SETTINGS))(item)).outcomes;
  if (error) {
    ok(!native, `The shortcut took a file that is otherwise refused: ${error.message}`);
    throw BoxwoodError.fromData(error);
  }
  const plain = ({ bytes, ...facts }) => ({ ...facts, bytes: Buffer.from(bytes).toString('base64') });
  if (native) deepStrictEqual(plain(native.outcomes[0].value), plain(value));
}

function inflateBothWays(stream, size) {
  const target = Buffer.alloc(size);
  if (kernels().inflateDense?.(stream, target)) ok(target.equals(inflateRawSync(stream)), 'zlib reads other bytes');
  inflate(stream, size);
}

export const shortcutTargets = {
  'npz-shortcut': damagedFiles(() => {
    const npz = (compress) => encodeNpz(Object.entries(featureArrays({ rows: 3, dim: 2, confident: 2 })), compress);
    const contents = [
      { content: npz(false) },
      { content: npz(true) },
      ...[0, 1, 2].map((index) => zipMember(npz(false), index)),
    ];
    return contents.map((sample, index) => ({ name: `${index}/${NAME}`, ...sample, reads: [convertBothWays] }));
  }),

  inflate: damagedFiles(() => {
    const { features } = featureArrays({ rows: 20, dim: 2048 });
    const ways = [{}, { level: 1, memLevel: 4 }, { strategy: constants.Z_FIXED }, { strategy: constants.Z_RLE }];
    return [features, toFloat16(features)].flatMap(({ dtype, bytes }) =>
      ways.map((options, index) => ({
        name: `${dtype}-${index}`,
        content: deflateRawSync(bytes, options),
        parse: (stream) => inflateBothWays(stream, bytes.length),
      })),
    );
  }),
};
