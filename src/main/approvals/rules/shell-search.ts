import { forEachChild, parse, type SyntaxNode } from 'unbash';
import {
  FINDER_LAUNCHES,
  FINDERS,
  LAUNCHERS,
  LAUNCHING_TOOLS,
  LAUNCHING_WORDS,
  programName,
  SHELLS,
} from './programs.ts';

/** Each level of nesting is parsed anew, so deep nesting in a long command could hold up the host. */
const MAX_CHARACTERS_VISITED = 2_000_000;
const MAX_LAUNCHER_WORDS = 64;

export interface Contents {
  /** The text itself, and every script nested in it. */
  scripts: string[];
  /** The words of everything that it may run. */
  commands: string[][];
  /** False when it nests more than was searched. */
  complete: boolean;
}

/** Looks through a command for deny rules, and errs on the side of finding too much. */
export function searchCommand(source: string, platform: NodeJS.Platform): Contents {
  const scripts = new Set([source]);
  const commands: string[][] = [];
  const budget = { left: MAX_CHARACTERS_VISITED };
  for (const script of scripts) {
    if (budget.left < 0) break;
    const { found, texts, isBroken } = walk(script, budget);
    const all = [...found, ...(isBroken || platform === 'win32' ? splitRoughly(script) : [])].flatMap(withLaunched);
    for (const words of all) commands.push(words);
    // A shell may get its script as an argument, from a pipe or from a here-document.
    if (all.some(([program = '']) => SHELLS.has(programName(program)))) {
      for (const text of texts) if (/[\s;&|]/.test(text)) scripts.add(text);
    }
  }
  return { scripts: [...scripts], commands, complete: budget.left >= 0 };
}

function walk(script: string, budget: { left: number }): { found: string[][]; texts: string[]; isBroken: boolean } {
  const found: string[][] = [];
  const texts: string[] = [];
  let isBroken = false;
  const pending: SyntaxNode[] = [parse(script)];
  for (let node = pending.pop(); node && budget.left >= 0; node = pending.pop()) {
    budget.left -= node.end - node.pos;
    if (node.type === 'Script' && node.errors?.length) isBroken = true;
    if (node.type === 'Word') texts.push(node.value);
    if (node.type === 'HereDocBody') texts.push(node.text);
    if (node.type === 'Command' && node.name) {
      found.push([node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)));
    }
    forEachChild(node, (child) => pending.push(child));
  }
  return { found, texts, isBroken };
}

/** For text that is not bash. */
function splitRoughly(script: string): string[][] {
  return script
    .split(/[;&|(){}\r\n]/)
    .map((part) => (part.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/["'^`]/g, '')));
}

/** Every launcher has options of its own, so the launched program may start at any word. */
function withLaunched(words: string[]): string[][] {
  const program = programName(words[0] ?? '');
  if (program === 'command' && /^-[vV]$/.test(words[1] ?? '')) return [words];
  const launches =
    (FINDERS.has(program) && words.some((word) => FINDER_LAUNCHES.test(word))) ||
    LAUNCHERS.has(program) ||
    (LAUNCHING_TOOLS.has(program) && words.some((word) => LAUNCHING_WORDS.has(word)));
  if (!launches) return [words];
  return words.slice(0, MAX_LAUNCHER_WORDS).map((_, start) => words.slice(start));
}

export function isSameCommand([program = '', ...rest]: string[], [wanted = '', ...wantedRest]: string[]): boolean {
  return programName(program) === programName(wanted) && rest.join('\0') === wantedRest.join('\0');
}

/** Like a prefix, but options may stand anywhere: `git push -f` finds `git -C app push origin -f`. */
export function resembles([program = '', ...rest]: string[], [wanted = '', ...wantedRest]: string[]): boolean {
  if (programName(program) !== programName(wanted)) return false;
  const options = new Set(rest.filter(isOption).flatMap((word) => [word, word.replace(/=.*/s, ''), ...letters(word)]));
  if (
    !wantedRest
      .filter(isOption)
      .flatMap(letters)
      .every((option) => options.has(option))
  )
    return false;

  const operands = wantedRest.filter((word) => !isOption(word));
  for (const [index, word] of rest.entries()) {
    const mayBeOptionValue = isOption(rest[index - 1] ?? '');
    if (word === operands[0]) operands.shift();
    else if (!isOption(word) && !mayBeOptionValue) break;
  }
  return operands.length === 0;
}

function isOption(word: string): boolean {
  return /^[-+]./.test(word);
}

/** `-rf` is `-r` and `-f`. */
function letters(option: string): string[] {
  return /^-[A-Za-z]+$/.test(option) ? [...option.slice(1)].map((letter) => `-${letter}`) : [option];
}
