import type { Context, Progress } from '../base/context.ts';
import { Pace } from '../base/pace.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** In a log file, progress is a line now and then. */
const LOG_LINE_MS = 10_000;

/** Captions and keys are users' text: an escape sequence in one must not reach the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** Progress and warnings on stderr, and cancellation by Ctrl-C. */
export class Terminal implements Context {
  readonly signal: AbortSignal;
  /** Set by a command that goes on when its terminal is gone. */
  onHangUp: (() => void) | undefined;
  readonly #pace = new Pace();
  #lastDrawn = performance.now();
  #barShown = false;

  constructor(signal: AbortSignal) {
    this.signal = signal;
  }

  readonly progress = (update: Progress): void => {
    const now = performance.now();
    const { isTTY, columns } = process.stderr;
    if (now - this.#lastDrawn < (isTTY ? REDRAW_MS : LOG_LINE_MS)) return;
    this.#lastDrawn = now;
    const detail = this.#pace.describe(update, now);
    if (!isTTY) return this.note(`${update.stage}: ${detail}`);
    const filled = update.total ? Math.round(Math.min(1, update.done / update.total) * BAR_WIDTH) : undefined;
    const bar = filled === undefined ? '' : `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} `;
    process.stderr.write(`\r${printable(`${update.stage} ${bar}${detail}`).slice(0, (columns || 80) - 1)}\x1b[K`);
    this.#barShown = true;
  };

  readonly warn = (message: string): void => this.note(`warning: ${message}`);

  note(text: string): void {
    this.clearBar();
    process.stderr.write(`${printable(text)}\n`);
  }

  print(text: string): void {
    this.clearBar();
    process.stdout.write(`${printable(text)}\n`);
  }

  printJson(value: unknown): void {
    this.clearBar();
    process.stdout.write(`${JSON.stringify(value)}\n`);
  }

  clearBar(): void {
    if (this.#barShown) process.stderr.write('\r\x1b[K');
    this.#barShown = false;
  }
}
