/** One word of a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  if (word.includes('\0')) throw new Error('A path, an argument or a variable cannot hold a NUL character.');
  return `'${word.replaceAll("'", "'\\''")}'`;
}
