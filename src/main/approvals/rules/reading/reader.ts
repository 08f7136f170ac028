/** How to tell that a program only reads, in its GNU and BSD versions. */
export interface Reader {
  /**
   * Its harmless options. None writes, starts a program, follows links while it descends, takes file names from a file,
   * or has a path attached to it.
   */
  options: RegExp;
  /** What else must hold of the words after its name. */
  accepts?(args: string[]): boolean;
  /** The indexes of the words that are surely no paths. Every other word is checked as one. */
  texts?(args: string[]): number[];
  /** Whether it shows what the files in a folder hold, when given the folder or none. */
  descends?(args: string[]): boolean;
  /** Set where a folder as its argument would make it follow the links inside. */
  filesOnly?: true;
}

export const ANY_OPTION = /^/;

/** `short` is the pattern after one dash. Each `long` name follows two, in full, and may have `=value`. */
export function options(short: string, long = ''): RegExp {
  return new RegExp(`^(?:-(?:${short})|--(?:(?:${long.trim().split(/\s+/).join('|')})(?:=.*)?)?)$`, 's');
}

export function isOption(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

export function operands(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.filter((word, index) => index > end || !isOption(word));
}

export function everyIndex(args: string[]): number[] {
  return [...args.keys()];
}

/** The entry whose name, of one or more words, starts these words. */
export function entryFor<T>(table: Record<string, T>, words: string[]): [name: string, entry: T] | undefined {
  for (let length = Math.min(words.length, 3); length > 0; length--) {
    const start = words.slice(0, length);
    const name = start.join(' ');
    const entry = Object.hasOwn(table, name) && !start.some((word) => word.includes(' ')) ? table[name] : undefined;
    if (entry) return [name, entry];
  }
  return undefined;
}

export function fits({ options, accepts }: Reader, args: string[]): boolean {
  return args.every((word) => !isOption(word) || options.test(word)) && (accepts?.(args) ?? true);
}
