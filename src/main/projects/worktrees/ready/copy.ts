import { constants } from 'node:fs';
import { cp, glob } from 'node:fs/promises';
import type { Machine, MachineScope } from '../../../machines/machine.ts';
import { isInside, pathStyle } from '../../../machines/paths/folders.ts';
import { childEnvironment } from '../../../machines/process/environment.ts';

/** Making files is slow for waiting as much as for work, so a few copies at once are faster than one. */
const COPIES_AT_ONCE = 4;
const PATHS_IN_ONE_COPY = 200;

/** The ways to copy, best first. Each clones where the file system can, keeps links as links, and never makes one. */
export function copyCommands(platform: NodeJS.Platform): string[][] {
  if (platform === 'win32') return [];
  const portable = ['-RPp'];
  return platform === 'darwin'
    ? [['-cRPp'], portable]
    : [['-RP', '--reflink=auto', '--preserve=mode,timestamps'], portable];
}

/** Copies from the user's checkout to the same places in a worktree. */
export class Copier {
  readonly #machine: Machine;
  readonly #scope: MachineScope;
  readonly #project: string;
  readonly #worktree: string;

  constructor(machine: Machine, scope: MachineScope, project: string, worktree: string) {
    this.#machine = machine;
    this.#scope = scope;
    this.#project = project;
    this.#worktree = worktree;
  }

  /** Whether nothing is at this path of the worktree, and no link among its folders would lead a copy elsewhere. */
  async isFree(path: string): Promise<boolean> {
    const { files } = this.#machine;
    const place = pathStyle(this.#worktree).join(this.#worktree, path);
    const [[entry], real] = await Promise.all([files.entriesAt([place]), files.realPath(place)]);
    return entry === null && real === place;
  }

  /** `paths` are from the top, and must be free. Returns the links that were left out, since they lead elsewhere. */
  async copy(paths: string[]): Promise<string[]> {
    const { files } = this.#machine;
    const { join, dirname, relative } = pathStyle(this.#worktree);
    const sources = paths.map((path) => join(this.#project, path));
    const entries = await files.entriesAt(sources);
    const folders = sources.filter((_, at) => entries[at]?.kind === 'folder');
    const inside = await Promise.all(folders.flatMap((each) => [files.glob(each, '*'), files.glob(each, '.*')]));
    const pieces = [...sources.filter((each) => !folders.includes(each)), ...inside.flat()];
    const placeOf = (source: string): string => join(this.#worktree, relative(this.#project, source));
    const jobs = [...Map.groupBy(pieces, (source) => placeOf(dirname(source)))].flatMap(([into, group]) => {
      const size = Math.min(PATHS_IN_ONE_COPY, Math.ceil(group.length / (COPIES_AT_ONCE * 2)));
      return Array.from({ length: Math.ceil(group.length / size) }, (_, at) => ({
        into,
        group: group.slice(at * size, (at + 1) * size),
      }));
    });
    const waiting = jobs.values();
    const work = async (): Promise<void> => {
      for (const { into, group } of waiting) await this.#copyInto(into, group);
    };
    // All have ended before a failure is told, so that the caller can remove what they made.
    const results = await Promise.allSettled(Array.from({ length: COPIES_AT_ONCE }, work));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
    const strange = sources.filter((_, at) => entries[at]?.kind === 'other');
    const links = await Promise.all(folders.map((folder) => this.#linksUnder(placeOf(folder))));
    const mended = await Promise.all([...strange.map(placeOf), ...links.flat()].map((link) => this.#keepInside(link)));
    return mended.flat();
  }

  async #copyInto(folder: string, sources: string[]): Promise<void> {
    const { files, platform } = this.#machine;
    const { join, basename } = pathStyle(folder);
    await files.makeFolder(folder);
    let problem: string | undefined;
    for (const flags of copyCommands(platform)) {
      const { code, stderr } = await this.#exec('cp', [...flags, ...sources, folder]);
      if (code === 0) return;
      problem = stderr.trim();
      await Promise.all(sources.map((source) => files.remove(join(folder, basename(source)))));
    }
    if (problem !== undefined) throw new Error(problem);
    const options = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };
    for (const source of sources) {
      await cp(source, join(folder, basename(source)), { ...options, mode: constants.COPYFILE_FICLONE });
    }
  }

  async #linksUnder(folder: string): Promise<string[]> {
    const { platform, files } = this.#machine;
    if (!(await files.kindOf(folder))) return [];
    if (platform === 'win32') {
      const all = await Array.fromAsync(glob(['**/*', '**/.*'], { cwd: folder, withFileTypes: true }));
      return all.filter((it) => it.isSymbolicLink()).map((it) => pathStyle(folder).join(it.parentPath, it.name));
    }
    const { code, stdout, stderr } = await this.#exec('find', [folder, '-type', 'l', '-print0']);
    if (code !== 0) throw new Error(stderr.trim());
    return stdout.split('\0').slice(0, -1);
  }

  /** A link into the checkout is turned to the worktree. One that leads anywhere else is removed, and returned. */
  async #keepInside(link: string): Promise<string[]> {
    const { files } = this.#machine;
    const { join, dirname, relative, resolve } = pathStyle(link);
    const target = await files.readLink(link);
    const real = target === null ? null : await files.realPath(link);
    if (real && isInside(real, this.#worktree)) return [];
    await files.remove(link);
    const name = relative(this.#worktree, link);
    const original = target === null ? null : resolve(this.#project, dirname(name), target);
    if (!original || !isInside(original, this.#project)) return [name];
    const copy = join(this.#worktree, relative(this.#project, original));
    if (!isInside((await files.realPath(copy)) ?? this.#project, this.#worktree)) return [name];
    const isJunction = this.#machine.platform === 'win32' && (await files.kindOf(original)) === 'folder';
    await files.makeLink(isJunction ? copy : relative(dirname(link), copy), link);
    return [];
  }

  #exec(file: string, args: string[]): ReturnType<MachineScope['exec']> {
    const { env, neutralFolder } = this.#machine;
    return this.#scope.exec({ file, args, env: childEnvironment(env, []), cwd: neutralFolder });
  }
}
