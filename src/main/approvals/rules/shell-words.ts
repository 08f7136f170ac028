import type { Word } from 'unbash';

/** An argument as the program will get it. */
export interface ShellWord {
  /** For a pattern, the pattern. A leading `~/` is kept. */
  value: string;
  /** `output` is text that the shell fills in, such as `$?`. It is always one word. */
  kind: 'literal' | 'pattern' | 'output';
  /** Whether the shell puts the home folder in place of the leading `~`. */
  inHome?: true;
  /** Set for an argument of a cmdlet, which may be a list such as `a,b`. */
  items?: string[];
}

// The parser knows bash alone. These leave out what zsh would expand too: `=ls`, `^x`, `"$=x"`.
const BARE = String.raw`[\p{L}\p{M}\p{N}_@%+=:,./-]`;
const QUOTED = String.raw`\\[^\n]|'[^']*'|"(?:[^"\\$\x60]|\\[^\n]|\$(?=["|) ]))*"`;
const LITERAL = new RegExp(`^(?![=~])(?:${BARE}|(?<![=:])~|${QUOTED})+$|^!$`, 'u');
/** `HEAD^` and `stash@{0}`, which are patterns only under shell options that make them match nothing useful. */
const REVISION = /^[\w@./-](?:[\w@./:~-]|\^|(?<=@)\{[\w-]+\})*$/;
const PATTERN = new RegExp(`^(?![=~])(?:${BARE}|[*?])+$`, 'u');
const EXIT_STATUS = /^(?:\$\?|"(?:[^"\\$`]|\$\?)*")$/;
/** How Claude Code passes a commit message. */
const HERE_TEXT = /^"\$\(cat <<'(\w+)'\n(.*?)\n\1\n[ \t]*\)"$/s;

/** `null` for a word whose value takes more of the shell to know. */
export function readWord({ text, value }: Pick<Word, 'text' | 'value'>): ShellWord | null {
  if (LITERAL.test(text)) return { value, kind: 'literal' };
  if (REVISION.test(text) && !/:~/.test(text)) return { value: text, kind: 'literal' };
  if (PATTERN.test(text)) return { value: text, kind: 'pattern' };
  if (text.startsWith('~/')) {
    const word = readWord({ text: text.slice(1), value });
    return word && { value: word.kind === 'pattern' ? text : value, kind: word.kind, inHome: true };
  }
  return EXIT_STATUS.test(text) || isHereText(text) ? { value: text, kind: 'output' } : null;
}

function isHereText(text: string): boolean {
  const [, mark = '', body] = HERE_TEXT.exec(text) ?? [];
  if (body === undefined || body.split('\n').some((line) => line.startsWith(mark))) return false;
  // The bash 3.2 of macOS ends the substitution at an unmatched `)` in the text, and reads the rest as quoted.
  return !body.includes(')') || !/["$`\\]/.test(body);
}
