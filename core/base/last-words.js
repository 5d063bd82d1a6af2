// Tells why an engine died, from what it printed. Plain JavaScript, because the launcher and the library use it.
import { readFileSync } from 'node:fs';
import { outOfMemory, shortagePrinted } from './out-of-memory.js';

const CHARACTERS_KEPT = 64 << 10;
/** How V8 and the C++ library begin when they abort. */
const DUMP = /^(<--- Last few GCs|FATAL ERROR: |# Fatal |terminate called |libc\+\+abi: )/m;

/** @returns {string | undefined} How many processes Linux has killed for want of memory, in any cgroup. */
function systemKills() {
  try {
    return /^oom_kill (\d+)/m.exec(readFileSync('/proc/vmstat', 'latin1'))?.[1];
  } catch {
    return undefined;
  }
}

/** Make one as the engine starts. */
export class LastWords {
  /** The end of what the engine printed. */
  printed = '';
  #held = '';
  #kills;
  #relay;
  #countKills;

  /**
   * @param {(text: string) => void} [relay] Gets all that is printed, but for a dump about memory.
   * @param {() => string | undefined} [countKills]
   */
  constructor(relay, countKills = systemKills) {
    this.#relay = relay;
    this.#countKills = countKills;
    this.#kills = countKills();
  }

  /** @type {(text: string) => void} */
  hear(text) {
    this.printed = `${this.printed}${text}`.slice(-CHARACTERS_KEPT);
    if (!this.#relay) return;
    this.#held += text;
    // A dump opens with empty lines and a lone #, so those wait too.
    const lines = this.#held.slice(0, DUMP.exec(this.#held)?.index ?? this.#held.lastIndexOf('\n') + 1);
    const told = lines.slice(0, lines.search(/^[#\n]*(?![^])/m));
    this.#held = this.#held.slice(told.length);
    if (told) this.#relay(told);
  }

  /**
   * @param {NodeJS.Signals | null | undefined} signal The one that ended the engine.
   * @returns {import('./boxwood-error.js').BoxwoodError | undefined} The error, if it ran out of memory.
   */
  end(signal) {
    const wasKilled = signal === 'SIGKILL' && this.#countKills() !== this.#kills;
    const shortage = wasKilled ? 'killed' : signal ? shortagePrinted(this.printed) : undefined;
    if (!shortage && this.#held) this.#relay?.(this.#held);
    return shortage && outOfMemory(shortage);
  }
}
