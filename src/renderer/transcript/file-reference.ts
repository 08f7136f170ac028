export interface FileReference {
  path: string;
  line?: number;
  column?: number;
}

/** A bare name counts only with one of these, since `user.name` is more often code than a file. */
const KNOWN_EXTENSION =
  /\.(?:[cm]?[jt]sx?|jsonc?|md|txt|ya?ml|toml|lock|html|s?css|vue|svelte|py|rb|go|rs|java|kt|swift|[ch](?:pp)?|cs|php|sh|sql|xml|csv)$/i;
const PLACE = /(?::(\d+)(?::(\d+)|-\d+)?|#L(\d+)(?:C(\d+))?(?:-L?\d+)?)$/;
const PATH_WORD = /(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{N}_.@~+/\\-]+(?::\d+){0,2}/gu;

/** Reads what is known to be a path, with its line as compilers or web addresses give it. */
export function readReference(text: string): FileReference {
  const [place = '', ...numbers] = PLACE.exec(text) ?? [];
  const [line, column] = numbers.filter((each) => Number(each) > 0).map(Number);
  return { path: text.slice(0, text.length - place.length), line, column };
}

/** Reads a word that may or may not be a path. */
export function guessReference(word: string): FileReference | undefined {
  const reference = readReference(word);
  const { path } = reference;
  if (/[\s*?"<>|(){}=$]|^[\\/]{2}|^.{2,}:/.test(path)) return undefined;
  return KNOWN_EXTENSION.test(path) || /[\\/][^\\/]*\.[A-Za-z]\w{0,9}$/.test(path) ? reference : undefined;
}

/** The paths in a line of plain text. */
export function findReferences(line: string): { index: number; text: string; reference: FileReference }[] {
  return [...line.matchAll(PATH_WORD)].flatMap(({ index, 0: word }) => {
    const text = word.replace(/\.+$/, '');
    const reference = guessReference(text);
    return reference ? { index, text, reference } : [];
  });
}

export function isAbsolute(path: string): boolean {
  return /^(?:[A-Za-z]:)?[\\/]/.test(path);
}
