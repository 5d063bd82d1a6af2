/** Every error code, with what a person can do about it. The CLI and the window both show the hint. */
const HINTS = {
  usage: undefined,
  cancelled: undefined,
  internal: 'This is a fault in Boxwood. Run the command with --verbose and report what it prints.',
  'setup-failed': 'Run "boxwood doctor".',
  'engine-crashed': undefined,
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
} satisfies Record<string, string | undefined>;

export type ErrorCode = keyof typeof HINTS;

/** Where a problem is, from the file down. */
export interface Place {
  path?: string;
  line?: number;
  offset?: number;
  key?: string;
  field?: string;
  row?: number;
}

/** An error as it crosses threads and processes, and as `--json` prints it. */
export interface ErrorData {
  code: ErrorCode;
  /** The place and the reason, in one line. */
  message: string;
  reason: string;
  place: Place;
  hint?: string;
  stack?: string;
}

export class BoxwoodError extends Error {
  readonly code: ErrorCode;
  readonly reason: string;
  readonly place: Place;
  readonly hint?: string;

  constructor(code: ErrorCode, reason: string, place: Place = {}, options: { hint?: string; cause?: unknown } = {}) {
    const where = describePlace(place);
    super(where ? `${where}: ${reason}` : reason, { cause: options.cause });
    this.name = 'BoxwoodError';
    this.code = code;
    this.reason = reason;
    this.place = place;
    this.hint = options.hint ?? HINTS[code];
  }

  static fromData({ code, reason, place, hint, stack }: ErrorData): BoxwoodError {
    const error = new BoxwoodError(code, reason, place, { hint });
    if (stack) error.stack = stack;
    return error;
  }

  toData(): ErrorData {
    const { code, message, reason, place, hint, stack } = this;
    return { code, message, reason, place, hint, stack };
  }
}

const LONGEST_KEY_SHOWN = 120;

function describePlace({ path, line, offset, key, field, row }: Place): string {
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

const SYSTEM_ERRORS: Record<string, [ErrorCode, string]> = {
  ENOENT: ['not-found', 'no such file or folder'],
  ENOTDIR: ['not-found', 'a part of this path is a file, not a folder'],
  EISDIR: ['unknown-format', 'this is a folder, where a file was expected'],
  EACCES: ['permission-denied', 'permission denied'],
  EPERM: ['permission-denied', 'permission denied'],
  EROFS: ['permission-denied', 'the file system is read-only'],
  ENOSPC: ['disk-full', 'the disk is full'],
  EDQUOT: ['disk-full', 'the disk quota is used up'],
};

/** Turns anything thrown into a `BoxwoodError`. `place` fills in what the error does not know itself. */
export function toBoxwoodError(thrown: unknown, place: Place = {}): BoxwoodError {
  const error = classify(thrown);
  const known = Object.fromEntries(Object.entries(error.place).filter(([, value]) => value !== undefined));
  const placed = new BoxwoodError(
    error.code,
    error.reason,
    { ...place, ...known },
    { hint: error.hint, cause: thrown },
  );
  if (thrown instanceof Error) placed.stack = thrown.stack;
  return placed;
}

function classify(thrown: unknown): BoxwoodError {
  if (thrown instanceof BoxwoodError) return thrown;
  if (!(thrown instanceof Error)) return new BoxwoodError('internal', String(thrown));
  if (thrown.name === 'AbortError') return new BoxwoodError('cancelled', 'Cancelled');
  const { code, path, syscall } = thrown as Error & { code?: string; path?: string; syscall?: string };
  if (code === 'setup-failed') return new BoxwoodError(code, thrown.message);
  if (code && Object.hasOwn(SYSTEM_ERRORS, code)) return new BoxwoodError(...SYSTEM_ERRORS[code], { path });
  return new BoxwoodError(syscall ? 'io-error' : 'internal', thrown.message, { path });
}

/** Runs `work`, and says where it was if it fails. */
export function at<T>(place: Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw toBoxwoodError(error, place);
  }
}
