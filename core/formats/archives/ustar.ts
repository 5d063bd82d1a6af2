// Tar members in one buffer, which a worker thread can hand over whole. tar-stream offers only a stream.

const BLOCK_BYTES = 512;
export const LONGEST_MEMBER_NAME = 100;
export const TAR_END = '\0'.repeat(2 * BLOCK_BYTES);

const AT = { mode: 100, size: 124, time: 136, checksum: 148 };
const SIZE_DIGITS = 11;

/** A regular file with mode 0644, owned by root, from the first day of 2000. The checksum counts as blanks. */
const HEADER = Buffer.alloc(BLOCK_BYTES);
HEADER.write('0000644\0' + '0000000\0'.repeat(2), AT.mode);
HEADER.write(`${(Date.UTC(2000, 0) / 1000).toString(8).padStart(SIZE_DIGITS, '0')}\0${' '.repeat(8)}0`, AT.time);
HEADER.write('ustar\x0000', 257);
const HEADER_SUM = HEADER.reduce((a, b) => a + b);

export interface TarMember {
  /** ASCII, and at most `LONGEST_MEMBER_NAME` long. */
  name: string;
  bytes: Uint8Array;
}

/** Such runs can follow one another, and `TAR_END` the last. */
export function encodeTarMembers(members: readonly TarMember[]): Buffer {
  const spanOf = ({ bytes }: TarMember): number => BLOCK_BYTES * (1 + Math.ceil(bytes.length / BLOCK_BYTES));
  const tar = Buffer.allocUnsafeSlow(members.reduce((sum, member) => sum + spanOf(member), 0));
  let start = 0;
  for (const member of members) {
    const { name, bytes } = member;
    if (name.length > LONGEST_MEMBER_NAME) throw new Error(`${name} is too long for a tar header`);
    let sum = HEADER_SUM;
    const put = (text: string, place: number): void => {
      for (let index = 0; index < text.length; index++) sum += tar[start + place + index] = text.charCodeAt(index);
    };
    tar.set(HEADER, start);
    put(name, 0);
    put(bytes.length.toString(8).padStart(SIZE_DIGITS, '0'), AT.size);
    put(`${sum.toString(8).padStart(6, '0')}\0`, AT.checksum);
    tar.set(bytes, start + BLOCK_BYTES);
    tar.fill(0, start + BLOCK_BYTES + bytes.length, (start += spanOf(member)));
  }
  return tar;
}
