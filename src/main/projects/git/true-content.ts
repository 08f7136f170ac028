// Belay starts no filter that a repository's configuration names, since an agent may have written that. For Git LFS
// and git-crypt it starts the user's own program instead, with arguments that it chooses.

import { pathStyle } from '../../machines/paths/folders.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { CheckoutFiles } from './checkout.ts';
import { commitTree } from './commit.ts';
import { filtersOf, isStoredForm } from './filters.ts';
import type { Git } from './git.ts';
import { emptyIndex } from './trees.ts';

const CRYPT_FILTER = /^git-crypt(?:-([\w-]+))?$/;
/** Where LFS fetches what is missing. Nothing here names a program. */
const LFS_ADDRESS = /^(?:remote\.[\w.-]+\.(?:url|lfsurl)|lfs\.url)\n(?:https?:|file:|ssh:|\w[\w.-]*@)/;

export interface KnownFilters {
  /** Give it only the paths that `covers` returns, or a filter in the user's own configuration could start too. */
  git: Git;
  /** Those of these paths that LFS or an unlocked git-crypt stores. */
  covers(paths: string[]): Promise<string[]>;
}

/** The folder in which git-crypt keeps the keys of a checkout that is unlocked. */
export function cryptKeysIn(gitDir: string): string {
  return pathStyle(gitDir).join(gitDir, 'git-crypt', 'keys');
}

export async function openKnownFilters(files: CheckoutFiles): Promise<KnownFilters> {
  const { git, config, commonDir, gitDir } = files;
  const { machine } = git.session;
  const { join, resolve } = pathStyle(commonDir);
  const quoted = (path: string): string => shellQuote(machine.platform === 'win32' ? path.replaceAll('\\', '/') : path);
  const declared = new Set(config.flatMap((entry) => /^filter\.(.+)\.(?:smudge|process)\n/.exec(entry)?.[1] ?? []));
  const settings = new Map<string, string[]>();

  const lfs = declared.has('lfs') && (await machine.findExecutable('git-lfs', machine.env));
  if (lfs) {
    const storage = config.findLast((entry) => entry.startsWith('lfs.storage\n'))?.split('\n')[1] ?? 'lfs';
    const skips = config.some((entry) => /^filter\.lfs\.(?:smudge|process)\n.* --skip/.test(entry));
    settings.set('lfs', [
      `filter.lfs.process=${quoted(lfs.file)} filter-process${skips ? ' --skip' : ''}`,
      `lfs.storage=${resolve(commonDir, storage)}`,
      'lfs.skipdownloaderrors=true',
      // LFS installs its hooks wherever this points, whenever it runs.
      `core.hooksPath=${await git.session.makeFolder({ empty: '' })}`,
      ...config.filter((entry) => LFS_ADDRESS.test(entry)).map((entry) => entry.replace('\n', '=')),
    ]);
  }
  for (const name of declared) {
    const match = CRYPT_FILTER.exec(name);
    const crypt = match && (await machine.findExecutable('git-crypt', machine.env));
    if (!crypt) continue;
    for (const key of [gitDir, commonDir].map((folder) => join(cryptKeysIn(folder), match[1] ?? 'default'))) {
      if ((await machine.files.kindOf(key)) !== 'file') continue;
      const line = (step: string): string =>
        `filter.${name}.${step}=${quoted(crypt.file)} ${step} --key-file=${quoted(key).replaceAll('%', '%%')}`;
      settings.set(name, [line('smudge'), line('clean')]);
    }
  }
  const required = [...settings.keys()].map((name) => `filter.${name}.required=true`);
  // The user's own configuration has the credentials for a download.
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = machine.env;
  return {
    git: git.configured([...[...settings.values()].flat(), ...required], {
      GIT_CONFIG_GLOBAL: GIT_CONFIG_GLOBAL ?? join(machine.home, '.gitconfig'),
      GIT_CONFIG_NOSYSTEM: GIT_CONFIG_NOSYSTEM ?? '0',
      GIT_TERMINAL_PROMPT: '0',
    }),
    covers: async (paths) =>
      settings.size === 0
        ? []
        : [...(await filtersOf(git, paths))].flatMap(([path, filter]) => (settings.has(filter) ? path : [])),
  };
}

/** A commit like `commit`, but with the true content of these files where that can be read, to merge edits from. */
export async function withTrueContent(files: CheckoutFiles, commit: string, paths: string[]): Promise<string> {
  if (paths.length === 0) return commit;
  const { git } = files;
  const filters = await openKnownFilters(files);
  const covered = new Set(await filters.covers(paths));
  const entries: string[] = [];
  for (const entry of covered.size > 0 ? await git.fields(['ls-tree', '-r', '-z', commit]) : []) {
    const [, mode, id = '', path = ''] = /^(100\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!covered.has(path)) continue;
    const { code, stdout } = await filters.git.attempt(['cat-file', '--filters', `--path=${path}`, id]);
    if (code !== 0 || isStoredForm(stdout)) continue;
    const blob = await git.text(['hash-object', '-w', '--stdin', `--path=${path}`], { input: stdout });
    entries.push(`${mode} ${blob}\t${path}\0`);
  }
  if (entries.length === 0) return commit;
  const env = await emptyIndex(git);
  await git.bytes(['read-tree', commit], { env });
  await git.bytes(['update-index', '-z', '--index-info'], { env, input: entries.join('') });
  const tree = await git.text(['write-tree', '--missing-ok'], { env });
  return commitTree(git, tree, [commit], 'true content');
}
