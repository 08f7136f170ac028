import { posix } from 'node:path';
import { parse } from 'unbash';
import type { Environment } from './environment.ts';
import { searchPath } from './host-environment.ts';
import { askLoginShell, shellOf } from './login-shell.ts';
import { type Executable, findExecutable } from './lookup.ts';
import type { Supervisor } from './supervisor.ts';

/** Safe to put in a script of any shell. */
const PLAIN_NAME = /^\w[\w.-]*$/;
const PROBE = '--version';
/** How sh, bash, zsh and fish mark a traced command. */
const TRACED = /^(?:\++|-+>) (.*)$/gm;
const SHELL_WORDS = new Set(['command', 'builtin', 'exec', 'noglob', 'nocorrect']);

/**
 * Finds a CLI that the user's shell reaches through an alias, a function or a version manager that loads on first use.
 * The shell is traced while it asks the CLI for its version, and Belay starts what it started. Going through the shell
 * each time would let its start-up files replace a run's variables, and an alias add flags that turn approvals off.
 */
export async function findThroughShell(
  name: string,
  env: Environment,
  supervisor: Pick<Supervisor, 'openScope'>,
): Promise<Executable | null> {
  if (process.platform === 'win32' || !PLAIN_NAME.test(name)) return null;
  const { variables, stderr } = await askLoginShell(env, supervisor, tracingScript(shellOf(env), name));
  const PATH = searchPath({ ...env, ...variables }, '', process.platform);
  for (const [program = '', ...args] of [...launchersIn(stderr, name), [name]]) {
    const found = await findExecutable(program, { PATH });
    if (found) return { path: args.findLast(posix.isAbsolute) ?? found.path, file: found.file, args, searchPath: PATH };
  }
  return null;
}

/** A name that the shell does not know is never run: its "command not found" handler might offer to install it. */
function tracingScript(shell: string, name: string): string {
  if (shell.endsWith('csh')) return ':';
  if (shell.endsWith('fish')) return `type -q ${name}; and begin; set -l fish_trace 1; ${name} ${PROBE}; end`;
  return `if command -v ${name}; then PS4='+ '; set -x; ${name} ${PROBE}; set +x; fi`;
}

/** The ways in which a trace shows the CLI being started, innermost first, without any flag meant for the CLI. */
export function launchersIn(trace: string, name: string): string[][] {
  const commands = [...trace.matchAll(TRACED)].map(([, line = '']) => wordsOf(line));
  return commands.reverse().flatMap((all) => {
    if (!all.includes(PROBE)) return [];
    const words = all.slice(all.findIndex((word) => !SHELL_WORDS.has(word)));
    const isOperand = (word: string): boolean => !word.startsWith('-') && !word.includes('=');
    // `npx -y @openai/codex` and `mise exec -- codex` end at the word that names it.
    const named = words.findIndex((word) => isOperand(word) && word.includes(name));
    if (named >= 0) return [words.slice(0, named + 1)];
    const unnamed = words.slice(
      0,
      words.findIndex((word) => word.startsWith('-')),
    );
    return unnamed.some(posix.isAbsolute) ? [unnamed] : [];
  });
}

function wordsOf(line: string): string[] {
  const command = parse(line).commands[0]?.command;
  if (command?.type !== 'Command' || !command.name) return [];
  return [command.name, ...command.suffix].flatMap((word) => (word.type === 'Word' ? word.value : []));
}
