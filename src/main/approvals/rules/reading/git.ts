import { SEARCH_OPTIONS } from './programs.ts';
import { operands, options, type Reader } from './reader.ts';

const DIFF = `stat shortstat numstat name-only name-status summary patch no-patch unified color no-color word-diff
  diff-filter ignore-all-space ignore-space-change no-ext-diff no-textconv no-renames find-renames compact-summary`;
const HISTORY = `oneline graph decorate no-decorate all branches remotes tags not format pretty abbrev-commit date since
  until after before author grep max-count skip reverse merges no-merges first-parent follow left-right cherry-pick
  ancestry-path`;
const LISTING = 'list all remotes verbose contains merged no-merged points-at sort format color no-color';

/** These formats have Git start GnuPG. */
const withoutSignatures = (args: string[]): boolean => !args.some((word) => /%[-+ ]?G|signature/.test(word));
const showsPatches = (args: string[]): boolean =>
  args.some((word) => /^-(?:[pSG]|U\d)|^--(?:patch|uni|word)/.test(word));
const showsOnlyNames = (args: string[]): boolean =>
  !showsPatches(args) && args.some((word) => /^--(?:\w*stat|name-|no-patch)/.test(word));

/** With a name, `git branch` and `git tag` make one, unless an option says to list. */
function lists(args: string[]): boolean {
  const saysToList = /^(?:--(?:list|contains|merged|no-merged|points-at)|-l)$/.test(args.find(isListing) ?? '');
  return withoutSignatures(args) && (saysToList || operands(args).length === 0);
}

/** The first option that may take a value or choose the mode. Later ones may be its value. */
function isListing(word: string): boolean {
  return !/^-[arv]+$|^--(?:all|remotes|verbose)$|=/.test(word);
}

const log: Reader = {
  options: options('[pwi]|[SG].*|n?\\d+|n|U\\d+', `${DIFF} ${HISTORY}`),
  accepts: withoutSignatures,
  descends: showsPatches,
};
const plain: Reader = { options: options('') };

/** By the words after `git`. For these, `descends` means that it shows what tracked files hold. */
export const GIT_READERS: Record<string, Reader> = {
  status: { options: options('[sbz]+|u(?:no|all|normal)?', 'short branch porcelain untracked-files ignored') },
  diff: {
    options: options('[pwbM]|U\\d+', `${DIFF} oneline cached staged check quiet exit-code merge-base`),
    descends: (args) => !showsOnlyNames(args),
  },
  log,
  show: {
    ...log,
    options: options('[psw]|U\\d+', `${DIFF} ${HISTORY}`),
    descends: (args) => !showsOnlyNames(args) || args.some((word) => /^[^-].*:|^:|^[\da-f]{4,}$/.test(word)),
  },
  shortlog: { ...log, options: options('[sne]+', HISTORY) },
  'stash list': log,
  'rev-list': { ...log, options: options('n?\\d+|n', `${HISTORY} count`) },
  reflog: { ...log, accepts: (args) => withoutSignatures(args) && operands(args).every((word) => word === 'show') },
  blame: { options: options('[wsle]|L[\\d,+]*', 'porcelain line-porcelain date'), descends: () => true },
  grep: { options: options('[cEFhHiIlLnoPqvw]*(?:[ABC]\\d*|e)?', `${SEARCH_OPTIONS} cached`), descends: () => true },
  branch: { options: options('[arv]+', `${LISTING} show-current`), accepts: lists },
  tag: { options: options('l|n\\d*', 'list contains merged no-merged points-at sort format'), accepts: lists },
  remote: { options: options('v', 'verbose'), accepts: (args) => operands(args).length === 0 },
  'remote get-url': plain,
  // Other keys may hold tokens, also from the user's own file.
  'config --get': {
    ...plain,
    accepts: (args) =>
      args.every((key) => /^(?:user\.(?:name|email)|(?:core|init|branch|push|pull)\.[\w./-]+)$/.test(key)),
  },
  'worktree list': { options: options('v', 'porcelain') },
  'ls-files': { options: options('[cdmosz]+', 'cached deleted modified others stage exclude-standard error-unmatch') },
  'ls-tree': { options: options('[dlrt]+', 'name-only') },
  'rev-parse': {
    options: options('q', 'abbrev-ref short verify show-toplevel is-inside-work-tree git-dir git-common-dir'),
  },
  'merge-base': { options: options('a', 'is-ancestor') },
  'show-ref': { options: options('q', 'heads tags verify quiet') },
  'check-ignore': { options: options('[qv]') },
  describe: { options: options('', 'tags always abbrev exact-match') },
};

/** These start Git in each submodule, where it obeys a configuration that an agent may have made. */
export const LOOK_AT_SUBMODULES: readonly string[] = [
  'status',
  'diff',
  'ls-files',
  'grep',
  'log',
  'show',
  'stash list',
];
