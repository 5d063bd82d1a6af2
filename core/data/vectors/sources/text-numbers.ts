// Decimal numbers straight from bytes, since making a string of each costs several times more.

const PLUS = 0x2b;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const LOWER_E = 0x65;
const POWERS_OF_TEN = Float64Array.from({ length: 64 }, (_, power) => Number(`1e${power}`));

/**
 * Fills `values` from bytes [from, to). False unless they are exactly that many plain decimals, one separator apart.
 * Past 15 digits the last bits of the double may be off, which is far below what a float32 keeps.
 */
export function scanNumbers(
  bytes: Uint8Array,
  from: number,
  to: number,
  separator: number,
  values: Float32Array,
): boolean {
  let at = from;
  for (let index = 0; index < values.length; index++) {
    // 1 for a minus, else 0. Signs are random, so a branch on them would be mispredicted half of the time.
    const minus = ((bytes[at] ^ MINUS) - 1) >>> 31;
    at += minus;
    const digitsStart = at;
    let mantissa = 0;
    let power = 0;
    let digit: number;
    for (; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) mantissa = mantissa * 10 + digit;
    if (at === digitsStart) return false;
    if (bytes[at] === POINT) {
      for (at++; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++, power--) mantissa = mantissa * 10 + digit;
    }
    if ((bytes[at] | 0x20) === LOWER_E) {
      const sign = bytes[++at];
      if (sign === MINUS || sign === PLUS) at++;
      const exponentStart = at;
      let exponent = 0;
      for (; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) exponent = exponent * 10 + digit;
      if (at === exponentStart) return false;
      power += sign === MINUS ? -exponent : exponent;
    }
    if (Math.abs(power) >= POWERS_OF_TEN.length || at > to || (at < to && bytes[at] !== separator)) return false;
    const value = power < 0 ? mantissa / POWERS_OF_TEN[-power] : mantissa * POWERS_OF_TEN[power];
    values[index] = value * (1 - 2 * minus);
    at++;
  }
  return at === to + 1;
}
