import { hasEnded, type RunStatus } from '../../shared/run-status.ts';
import type { Archive } from './archive.ts';
import type { Db } from './db.ts';
import { expiry, isExcluded, type Policy } from './policy.ts';

/** Has the host delete its own record of runs. It throws, and deletes none, if one is live. */
export type ForgetRuns = (runs: { id: number; createdAt: number }[]) => Promise<void>;

/** A conversation, and its sub-agents at any depth. */
export const FAMILY = `
  WITH RECURSIVE family (id) AS (
    SELECT ?1 UNION SELECT c.id FROM conversations c JOIN family ON c.parent = family.id
    WHERE c.root = (SELECT root FROM conversations WHERE id = ?1)
  )`;

const familyOf = ({ db }: Archive, id: number): number[] => db.column(`${FAMILY} SELECT id FROM family`, id);

function listFamily({ db }: Archive, table: 'deleted' | 'excluded', id: number): void {
  db.run(
    `${FAMILY} INSERT OR IGNORE INTO ${table}
    SELECT provider, conversation_id FROM conversations WHERE id IN family AND conversation_id IS NOT NULL`,
    id,
  );
}

/** The runs go first: were Belay to stop in between, the conversation would still be there to delete. */
async function forgetRunsOf(archive: Archive, id: number, forgetRuns: ForgetRuns): Promise<void> {
  const sql = `${FAMILY} SELECT id, created_at AS createdAt FROM runs WHERE conversation IN family`;
  const runs = archive.db.all<{ id: number; createdAt: number }>(sql, id);
  if (runs.length > 0) await forgetRuns(runs.map((run) => ({ ...run })));
}

export async function deleteForGood(archive: Archive, id: number, forgetRuns: ForgetRuns): Promise<void> {
  await forgetRunsOf(archive, id, forgetRuns);
  archive.write(() => {
    listFamily(archive, 'deleted', id);
    const [root = id] = archive.db.column('SELECT root FROM conversations WHERE id = ?', id);
    archive.remove(familyOf(archive, id));
    if (root !== id) archive.touch(root);
  });
  archive.scrub();
}

type Root = { id: number; cwd: string | null; updated_at: number | null; status: RunStatus | null };
const ROOTS = 'SELECT id, cwd, updated_at, status FROM conversations WHERE parent IS NULL';

function hasExpired({ updated_at: updatedAt, status }: Root, cutoff: number): boolean {
  return (updatedAt ?? cutoff) < cutoff && (status === null || hasEnded(status));
}

/** How many of the listed conversations `applyPolicy` would remove. */
export function countDoomed(db: Db, policy: Policy): number {
  const cutoff = expiry(policy);
  return db.all<Root>(`${ROOTS} AND listed`).filter((root) => hasExpired(root, cutoff) || isExcluded(policy, root.cwd))
    .length;
}

/** Unlike a deletion this is not remembered: what a CLI still has comes back when the policy allows it. */
export async function applyPolicy(archive: Archive, policy: Policy, forgetRuns: ForgetRuns): Promise<void> {
  if (policy.retentionDays === 0 && policy.excludedFolders.length === 0) return;
  archive.commit();
  const cutoff = expiry(policy);
  const roots = archive.db.all<Root>(ROOTS);
  // A sub-agent that was read first has made a row for its parent, with no folder in it.
  const standIns = new Set(
    archive.db.column('SELECT id FROM excluded JOIN conversations USING (provider, conversation_id)'),
  );
  let removed = false;
  for (const root of roots) {
    const { id, cwd } = root;
    const expired = hasExpired(root, cutoff);
    const excluded = isExcluded(policy, cwd) || standIns.has(id);
    if (!expired && !excluded) continue;
    try {
      if (expired) await forgetRunsOf(archive, id, forgetRuns);
    } catch {
      // One of its runs is live again, so the conversation stays.
      continue;
    }
    archive.write(() => {
      if (excluded) listFamily(archive, 'excluded', id);
      archive.remove(familyOf(archive, id));
    });
    removed = true;
  }
  if (removed) archive.scrub();
}
