// WGSL lets a GPU flush tiny values to zero, and make anything of NaN and infinity. Our error bounds rest on IEEE's
// rules, so such a GPU would lose hits in silence.
import type { Gpu } from './gpu.ts';
import { normShader } from './score-shaders.ts';

/** A value's fp16 bits, and the square that it must have. */
const CASES = [
  { bits: 0x0001, square: 2 ** -48, fault: 'flushes small float16 values to zero' },
  { bits: 0x7c00, square: Infinity, fault: 'does not keep infinities' },
  { bits: 0x7e00, square: NaN, fault: 'does not keep NaN' },
];

/** What the GPU does wrong, if anything, when the shaders' own code reads and multiplies these values. */
export function floatFault(gpu: Gpu): Promise<string | undefined> {
  return gpu.run(async () => {
    const rows = Uint16Array.from(CASES.flatMap(({ bits }) => [bits, 0, 0, 0, 0, 0, 0, 0]));
    const norms = gpu.scratch('probed norms', CASES.length * 4);
    await gpu.dispatch({
      code: normShader({ storage: 'float16', f16: gpu.settings.f16 }),
      buffers: [
        gpu.write(gpu.scratch('params', 32, 'uniform'), Uint32Array.of(0, CASES.length, 0, 1)),
        gpu.write(gpu.scratch('probed rows', rows.byteLength), rows),
        norms,
        gpu.scratch('probed largest', 4),
      ],
      groups: [1],
    });
    const squares = new Float32Array(await gpu.read(norms, CASES.length * 4));
    return CASES.find(({ square }, row) => !Object.is(squares[row], square))?.fault;
  });
}
