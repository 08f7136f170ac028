import { forEachChild, parse, type SyntaxNode } from 'unbash';
import type { ApprovalRequest, Shell } from '../../../shared/approval.ts';
import { splitPowerShell } from './powershell.ts';
import { type CommandPart, literalWords, splitCommand } from './shell-parts.ts';
import { isWrapped, windowsWords } from './shell-windows.ts';

/** A command that an allow rule may judge, without the shell that wraps it. */
export interface ShellCommand {
  text: string;
  /** Set when it runs one program with these very words, and does nothing else. */
  words: string[] | null;
  /** Set when it only runs programs, in lists and pipelines. */
  parts: CommandPart[] | null;
}

const SYSTEM_SHELL = /^(?:(?:\/usr|\/usr\/local|\/opt\/homebrew|\/run\/current-system\/sw)?\/bin\/)?(?:ba|da|z)?sh$/;
const RUN_SCRIPT = /^(?:(?:-l|--login|--noprofile|--norc) )*-(?:c|lc|cl)$/;
const FOREIGN_SHELL = /(?:^|[\\/])(?:pwsh|powershell|cmd)(?:\.exe)?$/i;
const MAX_WRAPPERS = 4;
/** Nobody writes a rule for a longer one, and judging it would hold up the host. */
const MAX_LENGTH = 20_000;
const CONTROL = /(?![\n\t])\p{Cc}/u;

/** The shell by whose rules a request is read on Windows, if it is known. Elsewhere that is always bash. */
export function shellOf(request: ApprovalRequest, platform: NodeJS.Platform): Shell | undefined {
  return platform === 'win32' && request.kind === 'command' && !isWrapped(request.command) ? request.shell : undefined;
}

/** As the first of the platform's shells that can read it, for text that belongs to no request. */
export function readForAnyShell(source: string, platform: NodeJS.Platform): ShellCommand | null {
  const read = (shell?: Shell): ShellCommand | null => readCommand(source, platform, shell);
  return read() ?? (platform === 'win32' ? (read('powershell') ?? read('bash')) : null);
}

/** `null` for text that only a person can judge. */
export function readCommand(source: string, platform: NodeJS.Platform, shell?: Shell): ShellCommand | null {
  if (source.length > MAX_LENGTH || CONTROL.test(source)) return null;
  if (platform === 'win32' && shell === 'powershell') return readPowerShell(source.trim());
  if (platform === 'win32' && !shell) return readWindowsCommand(source.trim());
  let script = source;
  for (let depth = 0; depth <= MAX_WRAPPERS; depth++) {
    // A blank after a backslash is part of the last word.
    const text = script.replace(/^[ \t\n]+|(?<![\\ \t\n])[ \t\n]+$/g, '');
    const tree = parse(text);
    if (tree.commands.length === 0 || !isBash(tree)) return null;
    const parts = splitCommand(text);
    if (platform === 'win32' && parts?.some(reachesCmd)) return null;
    const words = parts && plainWords(tree.commands[0]?.command, text, parts);
    const inner = words && wrappedScript(words);
    if (inner === null) return { text, words, parts };
    script = inner;
  }
  return null;
}

/** Git Bash hands a batch file's arguments to cmd.exe, which acts on them whatever quotes they had. */
function reachesCmd({ words: [program, ...args] }: CommandPart): boolean {
  return /\.(?:cmd|bat)$/i.test(program?.value ?? '') && args.some(({ value }) => /[%!&|<>^()"\n]/.test(value));
}

function readPowerShell(text: string): ShellCommand | null {
  const parts = splitPowerShell(text);
  const [first] = parts ?? [];
  return first ? { text, words: first.text === text ? literalWords(first) : null, parts } : null;
}

function readWindowsCommand(source: string): ShellCommand | null {
  const read = windowsWords(source);
  // `cd` differs between the shells there.
  if (!read || read.words[0] === 'cd') return read && { ...read, parts: null };
  const words = read.words.map((value) => ({ value, kind: 'literal' as const }));
  return { ...read, parts: [{ text: read.text, words, hasInput: false, inputFiles: [], routes: [[]] }] };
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

function plainWords(command: SyntaxNode | undefined, text: string, [part]: CommandPart[]): string[] | null {
  const isAlone = command?.type === 'Command' && command.pos === 0 && command.end === text.length;
  const isBare = isAlone && command.prefix.length === 0 && command.suffix.length + 1 === part?.words.length;
  return isBare && command.redirects.length === 0 ? literalWords(part) : null;
}

function wrappedScript([program = '', ...rest]: string[]): string | null {
  const script = rest.pop() ?? '';
  return SYSTEM_SHELL.test(program) && RUN_SCRIPT.test(rest.join(' ')) && !/^[-+]/.test(script) ? script : null;
}
