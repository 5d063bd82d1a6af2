// Runs the bundle of main.ts with a code cache for each command. Node's own cache is made before a script has run, so it
// lacks the functions, which V8 compiles only when they are first called.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { getCompileCacheDir } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

/** A long job keeps its code early, before V8 drops what it no longer runs. */
const KEEP_AFTER_MS = 2000;
const CRC_BYTES = 4;

const folder = getCompileCacheDir();
const filename = join(__dirname, 'commands.cjs');
// V8 refuses code that was compiled after a start from another snapshot.
const anyName = process.execArgv.includes('--snapshot-blob') ? 'boxwood' : 'node';
const ownName = [anyName, ...commandWords(process.argv.slice(2))].join(' ') + '.bin';
const ownCode = readCode(ownName);
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData: ownCode ?? readCode(anyName) });
if (script.cachedDataRejected !== false) keepCode(anyName);
if (!ownCode || script.cachedDataRejected) {
  const keepAtExit = (status: number): unknown => status === 0 && keepCode(ownName);
  process.on('exit', keepAtExit);
  setTimeout(() => {
    process.off('exit', keepAtExit);
    keepCode(ownName);
  }, KEEP_AFTER_MS).unref();
}
const run = script.runInThisContext() as (...parameters: unknown[]) => void;
run(require, filename, (name: string) => import(name));

/** A wrong guess costs only time. */
function commandWords(args: string[]): string[] {
  const words = args.slice(0, 2).filter((word, index) => /^[a-z-]{1,20}$/.test(word) && !(index && existsSync(word)));
  return args.includes('--help') ? [...words, 'help'] : words;
}

/** V8 does not check what it is given. */
function readCode(name: string): Buffer | undefined {
  try {
    const file = folder ? readFileSync(join(folder, name)) : undefined;
    const code = file?.subarray(0, -CRC_BYTES);
    return code && crc32(code) === file?.readUInt32LE(code.length) ? code : undefined;
  } catch {
    return undefined;
  }
}

function keepCode(name: string): void {
  if (!folder) return;
  const [code, crc, partial] = [script.createCachedData(), Buffer.alloc(CRC_BYTES), join(folder, `.${process.pid}`)];
  crc.writeUInt32LE(crc32(code));
  try {
    writeFileSync(partial, Buffer.concat([code, crc]));
    renameSync(partial, join(folder, name));
  } catch {
    // The cache only saves time.
  }
}
