import { cmdletOf } from './reading/cmdlets.ts';
import type { CommandPart, Route } from './shell-parts.ts';
import type { ShellWord } from './shell-words.ts';

// Not a parser of PowerShell, but a list of the few forms whose meaning is certain: commands with literal arguments, in
// lists and pipelines. Text with anything else in it, such as a variable or a bracket, goes to a person.

const MAX_PARTS = 60;
const MAX_ROUTES = 8;

const BARE = String.raw`[\p{L}\p{M}\p{N}_+=:./\\*?~-]`;
/** PowerShell takes typographic quotes for plain ones. */
const QUOTED = String.raw`'[^'\u2018-\u201e\n]*'|"[^"$\x60\u2018-\u201e\n]*"`;
const TOKEN = new RegExp(
  String.raw`[ \t]*(?:(?<operator>&&|\|\||[|;,\n])|(?:2>&1|2> ?\$null|(?<word>(?:--[\w-]+=(?:\w+:)?)?(?:${QUOTED})|${BARE}+))(?=[ \t|;,\n]|&&|$))`,
  'guy',
);
/** Any other first word starts an expression or a statement. */
const PROGRAM = /^(?:\.{1,2}[\\/]|[a-z]:[\\/]|[a-z])(?:[\p{L}\p{M}\p{N}_./\\-]*[\p{L}\p{N}_])?$/iu;
const KEYWORD =
  /^(?:begin|break|catch|class|clean|configuration|continue|data|define|do|dynamicparam|else|elseif|end|enum|exit|filter|finally|for|foreach|from|function|if|param|process|return|switch|throw|trap|try|until|using|var|while|workflow)$/i;
const CHANGES_FOLDER = /^(?:cd|chdir|sl|Set-Location)$/i;
const KEEPS_FOLDERS = /^(?:pushd|popd|P(?:ush|op)-Location)$/i;
/** PowerShell hands these on changed: it drops, splits, expands or does not escape them. */
const CHANGED_FOR_PROGRAMS = /^$|^~|"|\s.*\\$|^-[^-].*[.:]|^--%$/;
/** A batch file, as `npm` is, gives its arguments to cmd.exe. PowerShell quotes only those with a space. */
const ACTS_IN_BATCH_FILE = /[%!]|^\S*[&|<>^()]\S*$/;
/** They take patterns and formats, and are no batch files. */
const REAL_PROGRAMS = /^(?:git|rg)$/;

interface Written {
  /** As written. A list such as `a,b` is one word of several items. */
  words: string[][];
  text: string;
  isPiped: boolean;
}

/** Takes PowerShell apart into the commands that it runs. `null` if it does anything else. */
export function splitPowerShell(text: string): CommandPart[] | null {
  const commands = commandsIn(text);
  if (!commands?.length || commands.length > MAX_PARTS) return null;
  const parts: CommandPart[] = [];
  let routes: Route[] = [[]];
  for (const [index, command] of commands.entries()) {
    const words = wordsOf(command);
    if (!words || routes.length > MAX_ROUTES) return null;
    const later = commands.slice(index + 1);
    const pipeline = later.slice(
      0,
      [...later, null].findIndex((each) => !each?.isPiped),
    );
    const pipedTo = pipeline.map(({ words }) => String(words[0]));
    parts.push({ text: command.text, words, hasInput: command.isPiped, inputFiles: [], routes, pipedTo });
    const [program, folder] = words;
    // What follows runs also if the change fails.
    if (program?.value === 'cd' && folder) routes = routes.flatMap((route) => [route, [...route, folder]]);
  }
  return parts;
}

function commandsIn(text: string): Written[] | null {
  const commands: Written[] = [];
  let [open, last, read]: [Written | undefined, string, number] = [undefined, ';', 0];
  for (const { 0: token, groups: { operator, word } = {} } of text.matchAll(TOKEN)) {
    read += token.length;
    if (word !== undefined && !open) {
      open = { words: [], text: '', isPiped: last === '|' };
      commands.push(open);
    }
    if (word === undefined && (last === ',' || (!open && !(operator === '\n' && /^[;\n]$/.test(last))))) return null;
    if (operator === ',' && last === 'discard') return null;
    if (open && (word !== undefined || operator === ',')) open.text = (open.text + token).trimStart();
    if (word !== undefined && last === ',') open?.words.at(-1)?.push(word);
    else if (word !== undefined) open?.words.push([word]);
    else if (operator && operator !== ',') open = undefined;
    last = operator ?? (word === undefined ? 'discard' : 'word');
  }
  return read === text.length && /^(?:[;\n]|word|discard)$/.test(last) ? commands : null;
}

function wordsOf({ words: [first, ...written], isPiped }: Written): ShellWord[] | null {
  const program = String(first);
  if (!PROGRAM.test(program) || KEYWORD.test(program) || KEEPS_FOLDERS.test(program)) return null;
  const literal = (value: string): ShellWord => ({ value, kind: 'literal' });
  const lists = written.map((items) => items.map((item) => item.replace(/(['"])(.*)\1$/s, '$2')));
  const args = lists.map(String);
  // A parameter is a dash and letters. In quotes it is a value, and with more in it, it may be two words.
  const hasOddDash = written.flat().some((item) => /^['"]?-/.test(item) && !/^-[a-z]+$/i.test(item));
  if (cmdletOf(program)) {
    const words = lists.map((items) => ({ ...literal(String(items)), items }));
    return hasOddDash ? null : [literal(program), ...words];
  }
  if (lists.some((items) => items.length > 1)) return null;
  if (CHANGES_FOLDER.test(program)) {
    const [folder = '', ...rest] = /^-(?:Literal)?Path$/i.test(args[0] ?? '') ? args.slice(1) : args;
    const isPlain = rest.length === 0 && !isPiped && !hasOddDash && /^(?![-+~])[^*?[\]`]+$/.test(folder);
    return isPlain ? ['cd', folder].map(literal) : null;
  }
  const isChanged = (arg: string): boolean =>
    CHANGED_FOR_PROGRAMS.test(arg) || (!REAL_PROGRAMS.test(program) && ACTS_IN_BATCH_FILE.test(arg));
  return args.some(isChanged) ? null : [program, ...args].map(literal);
}
