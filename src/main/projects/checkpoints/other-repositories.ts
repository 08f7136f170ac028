import { posix } from 'node:path';
import { messageOf } from '../../../shared/failure.ts';
import type { Run } from '../../../shared/run.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { type CheckoutFiles, checkoutsAbove, findCheckout, openFiles, repositoriesBelow } from '../git/checkout.ts';
import { compareSnapshots } from '../git/compare.ts';
import type { Difference } from '../git/diff.ts';
import type { GitSession } from '../git/session.ts';
import { foldersWithin, readBefore, type Snapshot, takeSnapshot, versionOf } from '../git/snapshot.ts';
import { digest } from '../git/trees.ts';

/** Each costs every turn a few Git processes. */
const MAX_REPOSITORIES = 20;

interface Look {
  files: CheckoutFiles;
  snapshot: Snapshot;
}

/** What has changed in some repositories since a turn began. */
export interface Changes {
  from: string;
  to: string;
  problems: string[];
  compare(): Promise<Difference>;
}

/**
 * The repositories that a run can write besides the one that holds its folder: those of its added folders, and those
 * under a folder that is in none. Their changes are listed. They have no checkpoints, so nothing there can be undone.
 */
export class OtherRepositories {
  readonly #session: GitSession;
  /** What their paths are given from. */
  readonly #top: string;
  /** By the top of each repository, the run's folders in it. */
  readonly #paths: Map<string, string[]>;
  readonly #problems: string[];
  readonly #before = new Map<string, Snapshot>();

  private constructor(session: GitSession, top: string, paths: Map<string, string[]>, problems: string[]) {
    this.#session = session;
    this.#top = top;
    this.#paths = paths;
    this.#problems = problems;
  }

  /** `null` if there is none. `ownRoot` is the top of the repository that holds the run's folder. */
  static async of(run: Run, ownRoot: string | undefined, session: GitSession): Promise<OtherRepositories | null> {
    const { machine } = session;
    const folders = [run.cwd, ...run.options.addDirs].filter((folder) => !ownRoot || !isInside(folder, ownRoot));
    const found = await Promise.all(
      folders.map(async (folder) => (await checkoutsAbove(machine, folder))[0] ?? repositoriesBelow(machine, folder)),
    );
    const roots = [...new Set(found.flat())].filter((root) => root !== ownRoot);
    if (roots.length === 0) return null;
    const problems = [
      ...(ownRoot ? [] : [`${run.cwd} is in no Git repository, so only changes in its repositories are listed.`]),
      ...(roots.length > MAX_REPOSITORIES ? [`Only the first ${MAX_REPOSITORIES} repositories were read.`] : []),
    ];
    const paths = roots.slice(0, MAX_REPOSITORIES).map((root) => [root, foldersWithin(root, folders)] as const);
    return new OtherRepositories(session, ownRoot ?? run.cwd, new Map(paths), problems);
  }

  async begin(limitMs: number): Promise<void> {
    const looks = await this.#look([...this.#paths.keys()], limitMs, this.#problems);
    for (const [root, { snapshot }] of looks) this.#before.set(root, snapshot);
  }

  async changes(limitMs: number): Promise<Changes> {
    const problems = [...this.#problems];
    const looks = await this.#look([...this.#before.keys()], limitMs, problems);
    const compare = async (): Promise<Difference> =>
      joinDifferences(await Promise.all([...looks].map(([root, look]) => this.#compare(root, look))));
    const after = [...looks.values()].map(({ snapshot }) => snapshot);
    return {
      from: digest([...this.#before.values()].map(versionOf)),
      to: digest(after.map(versionOf)),
      problems: [...problems, ...after.flatMap((snapshot) => snapshot.problems)],
      compare,
    };
  }

  async #compare(root: string, { files: { git }, snapshot }: Look): Promise<Difference> {
    const { relative, sep } = pathStyle(root);
    const place = (path: string): string => posix.join(relative(this.#top, root).replaceAll(sep, '/'), path);
    const difference = await compareSnapshots(git, this.#before.get(root) ?? snapshot, snapshot, this.#paths.get(root));
    const files = difference.files.map((it) => ({ ...it, path: place(it.path), from: it.from && place(it.from) }));
    return { ...difference, files };
  }

  /** A repository that cannot be read is left out, and added to `problems`. */
  async #look(roots: string[], limitMs: number, problems: string[]): Promise<Map<string, Look>> {
    const signal = AbortSignal.timeout(limitMs);
    const lookAt = async (root: string): Promise<[string, Look][]> => {
      try {
        const checkout = await findCheckout(this.#session, root);
        if (!checkout) throw new Error('It is no Git repository.');
        const files = await openFiles(this.#session, checkout, { signal });
        const [paths, fromDisk] = [this.#paths.get(root), readBefore(this.#before.get(root))];
        const snapshot = await takeSnapshot(files, { paths, fromDisk, maySkip: () => true, inner: 'all' });
        return [[root, { files, snapshot }]];
      } catch (error) {
        problems.push(`Changes in ${root} could not be read. ${messageOf(error)}`);
        return [];
      }
    };
    return new Map((await Promise.all(roots.map(lookAt))).flat());
  }
}

export function joinDifferences(differences: Difference[]): Difference {
  return {
    files: differences.flatMap(({ files }) => files),
    diffs: differences.flatMap(({ diffs }) => diffs),
    unlisted: differences.reduce((sum, { unlisted }) => sum + unlisted, 0),
  };
}
