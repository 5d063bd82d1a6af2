/** The error that `work`, a promise or a function, fails with. Succeeding fails the test. */
export async function failureOf(work) {
  try {
    await (typeof work === 'function' ? work() : work);
  } catch (error) {
    return error;
  }
  throw new Error('Expected a failure, but it succeeded');
}
