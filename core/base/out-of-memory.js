// Every way to run out of memory, as one error. Plain JavaScript, because the launcher and the library use it too.
import { BoxwoodError } from './boxwood-error.js';

const LESS = 'work on a part of the data at a time';
const MORE = `Give it more memory or fewer --threads, or ${LESS}. Existing files are untouched.`;

/** What ran out, and what to do. */
const SHORTAGES = {
  heap: [
    "Node's heap is full",
    `If the machine has the memory, raise the limit, as with NODE_OPTIONS=--max-old-space-size=16384 (in MiB). Otherwise ${LESS}. Existing files are untouched.`,
  ],
  table: [
    'a table has more entries than Node can hold',
    `More memory will not help: ${LESS}. Existing files are untouched.`,
  ],
  text: ['a text is longer than Node can hold', `More memory will not help: ${LESS}. Existing files are untouched.`],
  refused: ['the system refused to give more', MORE],
  killed: ['the system killed the engine, because the machine, container or job had none left', MORE],
};

/** @typedef {keyof typeof SHORTAGES} Shortage */

/** @type {[Shortage, RegExp][]} By an error's code, or the start of its message. The rest may be a user's text. */
const THROWN = [
  ['heap', /^ERR_WORKER_OUT_OF_MEMORY$/],
  ['table', /^(Map|Set) maximum size exceeded/],
  ['text', /^(Invalid string length|ERR_STRING_TOO_LONG)$/],
  ['refused', /^(ENOMEM|ERR_MEMORY_ALLOCATION_FAILED|SQLITE_(IOERR_)?NOMEM|Z_MEM_ERROR)$/],
  ['refused', /^(Array buffer allocation failed|Data cannot be cloned, out of memory|std::bad_alloc)/],
  // libvips, libjpeg and onnxruntime.
  ['refused', /^(vips_tracked: out of memory|VipsJpeg: Insufficient memory)/],
  ['refused', /^(Non-zero status code|Exception during initialization).*(bad_alloc|Failed to allocate memory)/s],
];

/** @type {[Shortage, RegExp][]} By what V8 or the C++ library prints as it aborts. */
const PRINTED = [
  ['table', /invalid (table size|array length) Allocation failed|Fatal JavaScript invalid size/],
  ['heap', /(heap limit|CALL_AND_RETRY_LAST).* JavaScript heap out of memory/],
  ['refused', /Allocation failed - .*out of memory|Fatal (process |JavaScript )?(OOM|out of memory)|std::bad_alloc/],
];

/** @type {(shortage: Shortage) => BoxwoodError} */
export function outOfMemory(shortage) {
  const [what, hint] = SHORTAGES[shortage];
  return new BoxwoodError('out-of-memory', `out of memory: ${what}`, {}, { hint });
}

/**
 * It looks at causes too, since a reader may have taken the failure for a fault of its file.
 * @param {unknown} thrown
 * @returns {Shortage | undefined}
 */
export function shortageThrown(thrown) {
  if (!(thrown instanceof Error)) return undefined;
  const signs = thrown instanceof BoxwoodError ? [] : ['code' in thrown ? String(thrown.code) : '', thrown.message];
  return THROWN.find(([, pattern]) => signs.some((sign) => pattern.test(sign)))?.[0] ?? shortageThrown(thrown.cause);
}

/** @type {(printed: string) => Shortage | undefined} */
export function shortagePrinted(printed) {
  return PRINTED.find(([, pattern]) => pattern.test(printed))?.[0];
}
