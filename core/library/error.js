/** An engine's error, as the library's caller gets it. */
export class BoxwoodError extends Error {
  /**
   * @param {import('./api.js').ErrorCode} code
   * @param {string} message
   * @param {{ place?: import('./api.js').Place, hint?: string }} [details]
   */
  constructor(code, message, { place = {}, hint } = {}) {
    super(message);
    this.name = 'BoxwoodError';
    this.code = code;
    this.place = place;
    this.hint = hint;
  }
}
