// The part of an extraction that runs on worker threads: a photo's bytes in, its stored record out.
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../../base/errors.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import type { DetectorSpec } from '../../compute/detectors/detector.ts';
import { openDetector } from '../../compute/detectors/open-detector.ts';
import type { Provider } from '../../compute/onnx/session.ts';
import { cutRecord } from '../../data/images/cut-record.ts';
import { recordOfRegions } from '../../data/images/sources/regions.ts';
import type { Variant } from '../../data/images/variants.ts';
import { asBuffer } from '../../formats/bytes/byte-source.ts';
import { photoFormat, readPhotoHeader } from '../../formats/photos/photo-header.ts';
import { decodePixels } from '../../formats/photos/pixels.ts';

/** A larger photo is not decoded ahead, so that a thread never holds two. */
const LARGE_PIXELS = 32_000_000;

export interface DetectSetup {
  spec: DetectorSpec;
  provider: Provider;
  threads: number;
  variant: Variant;
  /** Shared memory. Once it holds 1, the photos that still wait are dropped. */
  stop: Int32Array;
}

/** An error here is the photo's own. One of the model or the machine is thrown. */
export type BytesOrError = { bytes: Uint8Array } | { error: ErrorData };

export const detectRegions = defineTask(
  import.meta.url,
  'detectRegions',
  async ({ spec, provider, threads, variant, stop }: DetectSetup) => {
    const detector = await openDetector(spec, { provider, threads });

    function throwIfStopped(): void {
      if (Atomics.load(stop, 0) === 1) throw new BoxwoodError('cancelled', 'Cancelled');
    }

    async function recordOf(bytes: Uint8Array, turn: Promise<unknown>): Promise<BytesOrError> {
      // libvips decodes on threads of its own, while the detector holds this one.
      const [decoded] = await Promise.allSettled([
        (isLarge(bytes) ? turn : Promise.resolve()).then(() => decodePixels(bytes)),
        turn,
      ]);
      throwIfStopped();
      if (decoded.status === 'rejected') return faultOf(decoded.reason);
      const detection = await detector.detect(decoded.value, throwIfStopped).catch((error: unknown) => {
        if ((error as BoxwoodError).code !== 'bad-value') throw error;
        return faultOf(error);
      });
      try {
        return 'error' in detection ? detection : { bytes: cutRecord(recordOfRegions(detection), variant, true).bytes };
      } catch (error) {
        return faultOf(error);
      }
    }

    let last: Promise<unknown> = Promise.resolve();
    return (photo: BytesOrError): BytesOrError | Promise<BytesOrError> =>
      'error' in photo ? photo : (last = recordOf(photo.bytes, last));
  },
);

export function faultOf(thrown: unknown): { error: ErrorData } {
  return { error: toBoxwoodError(thrown).toData() };
}

function isLarge(file: Uint8Array): boolean {
  const bytes = asBuffer(file);
  const format = photoFormat(bytes);
  const { width = Infinity, height = Infinity } = format ? readPhotoHeader(bytes, format) : {};
  return width * height > LARGE_PIXELS;
}
