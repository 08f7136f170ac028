import { existsSync } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { leadsInto, mayContain, realPath } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';
import { privateFolders } from './protected-paths.ts';

/** `short` is the pattern after one dash. Each `long` name follows two, in full, and may have `=value`. */
function options(short: string, long = ''): RegExp {
  return new RegExp(`^(?:-(?:${short})|--(?:(?:${long.trim().split(/\s+/).join('|')})(?:=.*)?)?)$`, 's');
}

/** Each word is looked up on disk while the host waits. */
const MAX_WORDS = 200;

/** The one kind of sed script that is let through; others can write files and run programs. */
const PRINT_LINES = /^\d+(?:,(?:\d+|\$))?p$/;

const SEARCH = `line-number ignore-case word-regexp fixed-strings files-with-matches files-without-match count
  invert-match only-matching max-count context after-context before-context color no-filename with-filename regexp`;
const DIFF = `stat shortstat numstat name-only name-status summary patch no-patch unified color no-color word-diff
  diff-filter ignore-all-space no-ext-diff no-textconv no-renames`;
const LOG = `${DIFF} oneline graph decorate no-decorate all format pretty abbrev-commit date since until after before
  author grep max-count skip reverse merges no-merges first-parent follow`;

/**
 * The options with which each command only reads, in its GNU and BSD versions. None writes, starts a program, follows
 * links while it descends, takes file names from a file, or has a path attached to it.
 */
const READING_OPTIONS = new Map<string, RegExp>([
  ['pwd', options('[LP]')],
  ['ls', options('[1aAdFhilnprRsSt]+', 'all almost-all color human-readable group-directories-first')],
  ['cat', options('[AbeEnstTv]+', 'number')],
  ['head', options('[qv]|[nc]?\\d+|[nc]', 'lines bytes')],
  ['tail', options('[qv]|[nc]?\\+?\\d+|[nc]', 'lines bytes')],
  ['wc', options('[clmwL]+', 'lines words bytes chars')],
  ['nl', options('b[at]?')],
  ['sed -n', options('n')],
  ['grep', options('[acEFhHiIlLnoPqrsvwx]*(?:[ABCm]\\d*|e)?', `${SEARCH} recursive include exclude exclude-dir`)],
  [
    'rg',
    options(
      '[acFHiIlnNoPqsSuUvwx]*(?:[ABCmM]\\d*|[egtT])?',
      `${SEARCH} files hidden glob iglob type type-not smart-case no-heading heading no-ignore max-depth multiline
      max-columns column json sort`,
    ),
  ],
  ['find', options('i?name|i?path|i?regex|type|m(?:ax|in)depth|m(?:time|min)|size|empty|prune|print0?|not|o|or|a|and')],
  ['git status', options('[sbz]+|u(?:no|all|normal)?', 'short branch porcelain untracked-files ignored')],
  ['git diff', options('[pwbM]|U\\d+', `${DIFF} cached staged check quiet exit-code merge-base`)],
  ['git log', options('[pwiSG]|n?\\d+|n|U\\d+', LOG)],
  ['git show', options('[psw]|U\\d+', LOG)],
  ['git blame', options('[wsle]|L[\\d,+]*', 'porcelain line-porcelain date')],
  ['git branch --show-current', options('q', 'show-current')],
  ['git ls-files', options('[cdmosz]+', 'cached deleted modified others stage exclude-standard')],
  ['git rev-parse', options('q', 'abbrev-ref short verify show-toplevel is-inside-work-tree')],
]);

export const READING_COMMANDS: readonly string[] = [...READING_OPTIONS.keys()];

export function readingCommandOf(words: string[]): string | undefined {
  return READING_COMMANDS.find((name) => name.split(' ').every((word, index) => word === words[index]));
}

/** Whether a command in `cwd` only reads, and only inside the run's folder. */
export function onlyReads(words: string[], cwd: string, context: RuleContext): boolean {
  const known = READING_OPTIONS.get(readingCommandOf(words) ?? '');
  const folder = realPath(context.cwd);
  if (!known || words.length > MAX_WORDS || !folder || !leadsInto(folder, cwd)) return false;
  if (words[0] === 'sed' && !PRINT_LINES.test(words[2] ?? '')) return false;
  // A search from such a folder would pass through credentials.
  if (privateFolders(context).some((each) => mayContain(folder, realPath(each) ?? each))) return false;
  // Git reads the whole repository, and obeys the configuration of whichever one it finds from `cwd`.
  if (words[0] === 'git' && !(realPath(cwd) === folder && existsSync(join(folder, '.git')))) return false;

  // Programs disagree on which words are options, values and files, so each word must pass as all that it could be.
  return words.slice(1).every((word) => {
    if (word.startsWith('-') && !known.test(word)) return false;
    // `env:KEY` is a file to PowerShell, and `.\.` is `..` to Git Bash.
    if (context.platform === 'win32' && /[:\\]/.test(word)) return false;
    return leadsInto(folder, isAbsolute(word) ? word : cwd + sep + word);
  });
}
