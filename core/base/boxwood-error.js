// Plain JavaScript, because the library throws this class on the user's own Node. Other code imports errors.ts.
/** @import { Place } from './public-types.js' */

/** Every error code, with what a person can do about it. The CLI and the window both show the hint. */
const HINTS = {
  usage: undefined,
  cancelled: undefined,
  internal: 'This is a fault in Boxwood. Run the command with --verbose and report what it prints.',
  'setup-failed': 'Run "boxwood doctor".',
  'engine-crashed': undefined,
  'out-of-memory': undefined,
  'cluster-failed': undefined,
  unavailable: 'Run "boxwood doctor".',
  'gpu-failed': 'Use --device cpu.',

  'not-found': undefined,
  'permission-denied': undefined,
  'disk-full': 'Free some space or choose another output folder.',
  'io-error': undefined,
  'output-exists': undefined,
  'output-busy': 'Wait for the other build, or choose another output.',
  'output-conflict': undefined,

  'unknown-format': undefined,
  'unsupported-format': undefined,
  'newer-format': 'Upgrade Boxwood.',
  truncated: 'If it was downloaded or copied, fetch it again.',
  corrupt: undefined,
  'limit-exceeded': undefined,
  'bad-json': undefined,
  'empty-input': undefined,
  ambiguous: undefined,

  'missing-field': undefined,
  'bad-value': undefined,
  'shape-mismatch': undefined,
  'dimension-mismatch': undefined,
  'non-finite': undefined,
  'duplicate-key': undefined,
  'bad-key': undefined,
  'unknown-key': undefined,
  'missing-image': undefined,
  'over-budget': undefined,
  'changed-source': undefined,
  'model-mismatch': undefined,
};

/** @typedef {keyof typeof HINTS} ErrorCode */

/**
 * An error as it crosses threads and processes, and as `--json` prints it. `message` is the place and the reason.
 * @typedef {{ code: ErrorCode, message: string, reason: string, place: Place, hint?: string, stack?: string }} ErrorData
 */

export class BoxwoodError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} reason
   * @param {Place} [place]
   * @param {{ hint?: string, cause?: unknown }} [options]
   */
  constructor(code, reason, place = {}, options = {}) {
    const where = describePlace(place);
    super(where ? `${where}: ${reason}` : reason, { cause: options.cause });
    this.name = 'BoxwoodError';
    this.code = code;
    this.reason = reason;
    this.place = place;
    this.hint = options.hint ?? HINTS[code];
  }

  /** @type {(data: ErrorData) => BoxwoodError} */
  static fromData({ code, reason, place, hint, stack }) {
    const error = new BoxwoodError(code, reason, place, { hint });
    if (stack) error.stack = stack;
    return error;
  }

  /** @returns {ErrorData} */
  toData() {
    const { code, message, reason, place, hint, stack } = this;
    return { code, message, reason, place, hint, stack };
  }
}

const LONGEST_KEY_SHOWN = 120;

/** @type {(place: Place) => string} */
function describePlace({ path, line, offset, key, field, row }) {
  const shownKey = key && key.length > LONGEST_KEY_SHOWN ? `${key.slice(0, LONGEST_KEY_SHOWN)}…` : key;
  return [
    path,
    line !== undefined && `line ${line}`,
    offset !== undefined && `byte ${offset}`,
    shownKey !== undefined && `key ${JSON.stringify(shownKey)}`,
    field !== undefined && `field ${JSON.stringify(field)}`,
    row !== undefined && `row ${row}`,
  ]
    .filter(Boolean)
    .join(', ');
}
