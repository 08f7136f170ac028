import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { windowsWords } from './shell-windows.ts';

/** A command that an allow rule may judge, without the shell that wraps it. */
export interface ShellCommand {
  text: string;
  /** Set when it runs one program with these very words, and does nothing else. */
  words: string[] | null;
}

const SYSTEM_SHELL = /^(?:(?:\/usr|\/usr\/local|\/opt\/homebrew|\/run\/current-system\/sw)?\/bin\/)?(?:ba|da|z)?sh$/;
const RUN_SCRIPT = /^(?:(?:-l|--login|--noprofile|--norc) )*-(?:c|lc|cl)$/;
const FOREIGN_SHELL = /(?:^|[\\/])(?:pwsh|powershell|cmd)(?:\.exe)?$/i;
const MAX_WRAPPERS = 4;
/** Nobody writes a rule for a longer one, and judging it would hold up the host. */
const MAX_LENGTH = 20_000;

// The parser knows bash alone. These leave out what zsh would expand too: `=ls`, `^x`, `"$=x"`.
const PLAIN_WORD = /^(?![=~])(?:[\p{L}\p{M}\p{N}_@%+=:,./-]|(?<![=:])~|\\.|'[^']*'|"(?:[^"\\$`]|\\.|\$(?="))*")+$/u;
const CONTROL = /(?![\n\t])\p{Cc}/u;

/** `null` for text that only a person can judge. */
export function readCommand(source: string, platform: NodeJS.Platform): ShellCommand | null {
  if (source.length > MAX_LENGTH || CONTROL.test(source)) return null;
  if (platform === 'win32') return windowsWords(source.trim());
  let script = source;
  for (let depth = 0; depth <= MAX_WRAPPERS; depth++) {
    // A blank after a backslash is part of the last word.
    const text = script.replace(/^[ \t\n]+|(?<![\\ \t\n])[ \t\n]+$/g, '');
    const tree = parse(text);
    if (tree.commands.length === 0 || !isBash(tree)) return null;
    const words = plainWords(text, tree.commands[0]?.command);
    const inner = words && wrappedScript(words);
    if (inner === null) return { text, words };
    script = inner;
  }
  return null;
}

function isBash(root: SyntaxNode): boolean {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === 'Script' && node.errors?.length) return false;
    if (node.type === 'Command' && FOREIGN_SHELL.test(node.name?.value ?? '')) return false;
    forEachChild(node, (child) => pending.push(child));
  }
  return true;
}

function plainWords(text: string, command: SyntaxNode | undefined): string[] | null {
  if (command?.type !== 'Command' || !command.name) return null;
  const words: string[] = [];
  let end = 0;
  for (const word of [command.name, ...command.suffix]) {
    if (word.type !== 'Word' || !PLAIN_WORD.test(word.text) || /[^ \t]/.test(text.slice(end, word.pos))) return null;
    words.push(word.value);
    end = word.end;
  }
  // With only blanks around the words, there is no room for an assignment, an operator or a second command.
  return end === text.length ? words : null;
}

function wrappedScript([program = '', ...rest]: string[]): string | null {
  const script = rest.pop() ?? '';
  return SYSTEM_SHELL.test(program) && RUN_SCRIPT.test(rest.join(' ')) && !/^[-+]/.test(script) ? script : null;
}
