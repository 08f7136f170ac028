import { type Command, parse, type Redirection, type SyntaxNode } from 'unbash';
import { readWord, type ShellWord } from './shell-words.ts';

/** One program of a list or a pipeline. */
export interface CommandPart {
  /** As written, without its redirections. */
  text: string;
  /** The program and its arguments, without harmless variables or a `timeout` in front. */
  words: ShellWord[];
  /** Whether a pipe, a file or a here-document feeds it. */
  hasInput: boolean;
  /** What it reads with `<`. */
  inputFiles: ShellWord[];
  /** Each way by which the shell may have come here, as the folders that `cd` was given in turn. */
  routes: Route[];
  /** In PowerShell, whose pipes carry files and not only text: the programs after it in its pipeline. */
  pipedTo?: string[];
}

export type Route = ShellWord[];

const MAX_PARTS = 60;
const MAX_ROUTES = 8;

/** They change what a program prints or builds for, and never which code it loads. */
const HARMLESS_VARIABLE =
  /^(?:(?:CI|DEBUG|VERBOSE|NO_COLOR|FORCE_COLOR|NODE_ENV|RAILS_ENV|RUST_BACKTRACE|RUST_LOG|LOG_LEVEL|LANG|LC_ALL|CGO_ENABLED|GOOS|GOARCH|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.,:-]*|(?:GIT_|GH_)?PAGER=cat)$/;
/** All that may stand between words. It guards against anything that the parser passed over. */
const GLUE = /^(?:[ \t\n;|(){}]|&&|(?<=[ \t])\\\n|(?<=[ \t\n])#[^\n]*(?=\n|$))*$/;
const DISCARD = /^(?:[12]?>>? ?\/dev\/null|< ?\/dev\/null|2>&1|1?>&2)$/;

class Unreadable extends Error {}

interface Outcome {
  succeeded: Route[];
  failed: Route[];
}

/** Takes bash apart into the programs that it runs. `null` if it does anything else, such as write a file or loop. */
export function splitCommand(text: string): CommandPart[] | null {
  const parts: CommandPart[] = [];
  const understood: { pos: number; end: number }[] = [];
  const either = (...routes: Route[][]): Route[] => [...new Set(routes.flat())];

  function visit(node: SyntaxNode, routes: Route[], hasInput: boolean): Outcome {
    if (routes.length > MAX_ROUTES || parts.length > MAX_PARTS) throw new Unreadable();
    const unmoved = { succeeded: routes, failed: routes };
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        return node.commands.reduce((before, statement) => {
          if (statement.background) throw new Unreadable();
          return visit(statement.command, either(before.succeeded, before.failed), hasInput);
        }, unmoved);
      case 'AndOr':
        return node.commands.reduce((before, command, index) => {
          if (index === 0) return visit(command, routes, hasInput);
          const isAnd = node.operators[index - 1] === '&&';
          const { succeeded, failed } = visit(command, isAnd ? before.succeeded : before.failed, hasInput);
          return isAnd
            ? { succeeded, failed: either(before.failed, failed) }
            : { succeeded: either(before.succeeded, succeeded), failed };
        }, unmoved);
      case 'Pipeline': {
        // zsh runs the last command of a pipeline in the shell itself, and bash does not.
        const last = node.commands.map((command, index) => visit(command, routes, hasInput || index > 0)).at(-1);
        const after = either(routes, last?.succeeded ?? [], last?.failed ?? []);
        return { succeeded: after, failed: after };
      }
      case 'Subshell':
        visit(node.body, routes, hasInput);
        return unmoved;
      case 'BraceGroup':
        return visit(node.body, routes, hasInput);
      case 'Redirected':
        if (!node.redirects.every(isDiscard)) throw new Unreadable();
        understood.push(...node.redirects);
        return visit(node.command, routes, hasInput);
      case 'Command': {
        const part = readPart(node, routes, hasInput);
        parts.push(part);
        const [program, folder] = part.words;
        if (program?.value !== 'cd') return unmoved;
        if (part.words.length !== 2 || folder?.kind !== 'literal' || /^[-+]|^$/.test(folder.value))
          throw new Unreadable();
        return { succeeded: routes.map((route) => [...route, folder]), failed: routes };
      }
      default:
        throw new Unreadable();
    }
  }

  function isDiscard({ pos, end }: Redirection): boolean {
    return DISCARD.test(text.slice(pos, end));
  }

  function readPart(command: Command, routes: Route[], isPiped: boolean): CommandPart {
    const { name, prefix, args, redirects } = command;
    const variables = prefix.filter((each) => each.type === 'Assignment');
    if (!name || !variables.every((each) => HARMLESS_VARIABLE.test(each.text))) throw new Unreadable();
    const written = [...variables, name, ...args];
    understood.push(...written, ...redirects);
    const inputs = redirects.filter((redirect) => !isDiscard(redirect) && !endsByDiscardingAll(redirect, command));
    const words = [name, ...args].map((word) => (word.type === 'Word' ? known(readWord(word)) : known(null)));
    const isTimed = name.text === 'timeout' && /^\d+[sm]?$/.test(words[1]?.value ?? '') && words.length > 2;
    // `timeout cd` is not the shell's `cd`.
    if (isTimed && words[2]?.value === 'cd') throw new Unreadable();
    return {
      text: written.map((word) => word.text).join(' '),
      words: isTimed ? words.slice(2) : words,
      hasInput: isPiped || inputs.length > 0,
      inputFiles: inputs.flatMap(readInput),
      routes,
    };
  }

  /** To `sh`, `&>` ends the command, so that a word after it would be another. */
  function endsByDiscardingAll({ pos, end }: Redirection, command: Command): boolean {
    return /^&> ?\/dev\/null$/.test(text.slice(pos, end)) && end === command.end && pos > command.pos;
  }

  function readInput(redirect: Redirection): ShellWord[] {
    if (redirect.descriptor) throw new Unreadable();
    if (redirect.type === 'HereDoc') {
      const { delimiter, body, closing } = redirect;
      if (!closing || !/^(?:'\w+'|"\w+")$/.test(delimiter?.text ?? '')) throw new Unreadable();
      understood.push(body, closing);
      return [];
    }
    const target = known(redirect.target && readWord(redirect.target));
    if (target.kind !== 'literal' || !['<', '<<<'].includes(redirect.operator)) throw new Unreadable();
    return redirect.type === 'HereString' ? [] : [target];
  }

  try {
    const script = parse(text);
    if (script.errors?.length) return null;
    visit(script, [[]], false);
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
  let rest = '\n';
  let from = 0;
  for (const { pos, end } of understood.sort((a, b) => a.pos - b.pos)) {
    // Keeps a `#` that follows a word from reading as a comment, and a comment from running on over the word.
    rest += text.slice(from, Math.max(from, pos));
    if (/#[^\n]*$/.test(rest)) return null;
    rest += ';';
    from = Math.max(from, end);
  }
  return parts.length > 0 && GLUE.test(rest + text.slice(from)) ? parts : null;
}

function known(word: ShellWord | null | undefined): ShellWord {
  if (!word) throw new Unreadable();
  return word;
}

/** The words of a part that are all literal, or `null`. */
export function literalWords({ words }: Pick<CommandPart, 'words'>): string[] | null {
  return words.every(({ kind, inHome }) => kind === 'literal' && !inHome) ? words.map(({ value }) => value) : null;
}

/** Whether a part starts with these very words. */
export function startsWith({ words }: Pick<CommandPart, 'words'>, prefix: string[]): boolean {
  return prefix.every((value, index) => {
    const word = words[index];
    return word?.kind === 'literal' && !word.inHome && word.value === value;
  });
}

/** `git -C web --no-pager log` as `git log` in `web`. Any other part stays as it is. */
export function withoutGitOptions(part: CommandPart): CommandPart {
  const [git, , ...rest] = part.words;
  if (git && startsWith(part, ['git', '--no-pager'])) return withoutGitOptions({ ...part, words: [git, ...rest] });
  const [folder, ...args] = rest;
  // The shell would still match patterns and open files in its own folder.
  const dependsOnShell = part.inputFiles.length > 0 || args.some(({ kind }) => kind === 'pattern');
  if (!git || !startsWith(part, ['git', '-C']) || folder?.kind !== 'literal' || dependsOnShell) return part;
  return withoutGitOptions({ ...part, words: [git, ...args], routes: part.routes.map((route) => [...route, folder]) });
}
