import type { DisplacedRef } from '../../../shared/changes.ts';
import type { Git } from './git.ts';

// A sandbox that lets an agent commit cannot close single branches, which share folders and one packed file.

const STASH = 'refs/stash';
const BRANCHES = 'refs/heads/';

interface Branch {
  commit: string;
  /** Whether the run's own checkout is on it. */
  isOwn: boolean;
  /** The folder of the checkout that is on it, if any. */
  checkout: string;
}

export interface Refs {
  branches: Map<string, Branch>;
  /** What each entry of the stash is called, by its commit. */
  stash: Map<string, string>;
}

export async function readRefs(git: Git): Promise<Refs> {
  const format = '--format=%(refname)%00%(objectname)%00%(HEAD)%00%(worktreepath)%00';
  const records = (await git.text(['for-each-ref', format, BRANCHES, STASH])).split(/\0\n|\0$/).filter(Boolean);
  const branches = new Map(
    records.map((record) => {
      const [ref = '', commit = '', head, checkout = ''] = record.split('\0');
      return [ref, { commit, isOwn: head === '*', checkout }];
    }),
  );
  const list = ['rev-list', '--walk-reflogs', '--no-commit-header', '--format=%H %s', STASH, '--'];
  const entries = branches.delete(STASH) ? (await git.text(list)).split('\n').filter(Boolean) : [];
  return { branches, stash: new Map(entries.map((line) => [line.split(' ', 1)[0] ?? '', line.replace(/^\S+ /, '')])) };
}

/** What has moved or gone since `before`, but for the run's own commits and the work of other checkouts. */
export async function findDisplaced(git: Git, before: Refs): Promise<DisplacedRef[]> {
  const after = await readRefs(git);
  const displaced: DisplacedRef[] = [];
  for (const [ref, was] of before.branches) {
    const now = after.branches.get(ref);
    if (now?.commit === was.commit || (was.isOwn && now)) continue;
    if (await isOthersWork(git, was, now)) continue;
    displaced.push({
      ref,
      name: ref.slice(BRANCHES.length),
      commit: was.commit,
      now: now?.commit ?? null,
      kept: false,
    });
  }
  for (const [commit, name] of before.stash) {
    if (!after.stash.has(commit)) displaced.push({ ref: STASH, name, commit, now: null, kept: false });
  }
  return displaced;
}

/** A checkout logs what it does to its branch, whereas a change from outside leaves its log as it was. */
async function isOthersWork(git: Git, was: Branch, now: Branch | undefined): Promise<boolean> {
  const folder = [now, was].find((branch) => branch?.checkout && !branch.isOwn)?.checkout;
  if (folder === undefined) return false;
  if ((await git.session.machine.files.kindOf(folder)) === null) return true;
  const ask = (...args: string[]): Promise<string | null> => git.lineIfAny(['-C', folder, '--git-dir=.git', ...args]);
  // It has left the branch, unless that was deleted under it.
  if (!now?.checkout) return (await ask('rev-parse', '--quiet', '--verify', 'HEAD')) !== null;
  return (await ask('rev-list', '--walk-reflogs', '-n', '1', 'HEAD')) === now.commit;
}

function pinOf(runId: number, { commit }: DisplacedRef): string {
  return `refs/belay/kept/${runId}-${commit}`;
}

/** Keeps the commit from `git gc`. It is too late for one that the same turn has already pruned. */
export async function pin(git: Git, runId: number, displaced: DisplacedRef): Promise<DisplacedRef> {
  const { code } = await git.attempt(['update-ref', pinOf(runId, displaced), displaced.commit]);
  return { ...displaced, kept: code === 0 };
}

export async function unpin(git: Git, runId: number, displaced: DisplacedRef): Promise<void> {
  await git.text(['update-ref', '-d', pinOf(runId, displaced)]);
}

/** Changes no file. What a branch pointed at meanwhile stays in its reflog. */
export async function restore(git: Git, { ref, name, commit, now }: DisplacedRef): Promise<void> {
  const present = await git.resolve(ref);
  if (present === commit) return;
  if (ref === STASH) return void (await git.text(['update-ref', '--create-reflog', '-m', name, ref, commit]));
  if (present !== now) {
    throw new Error(`${name} has changed again since. To keep both, run: git branch NEW-NAME ${commit}`);
  }
  await git.text(['update-ref', '--create-reflog', '-m', 'Restored by Belay', ref, commit, now ?? '']);
}
