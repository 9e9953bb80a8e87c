/** @typedef {'invalid' | 'stale' | 'limit' | 'memory' | 'device' | 'lost'} ErrorCode */

/** The message names the field and the cause. A call that throws this error has no effect. */
export class EmberwakeError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = 'EmberwakeError';
    this.code = code;
  }
}
