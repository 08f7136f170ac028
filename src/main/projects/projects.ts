import type { Access } from '../../shared/access.ts';
import { projectFolder } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import { isSameCommands, type Project, type ProjectDetails, type ProjectScripts } from '../../shared/project.ts';
import type { Rule } from '../../shared/rule.ts';
import type { Run } from '../../shared/run.ts';
import { targetNamed } from '../../shared/target.ts';
import { type Machine, realFolderOn } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import { isInside, overlap } from '../machines/paths/folders.ts';
import { underHome } from '../machines/paths/home.ts';
import { realPath } from '../machines/paths/real-paths.ts';
import type { ProjectStore } from '../storage/project-store.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { WorktreeStore } from '../storage/worktree-store.ts';
import { checkoutsAbove } from './git/checkout.ts';
import {
  entriesAsNamed,
  entriesOf,
  entriesOn,
  folderAsNamed,
  levelAt,
  levelsIn,
  type ProjectEntry,
  scriptsAt,
} from './project-settings.ts';
import { readProjectFile } from './scripts/project-file.ts';
import { worktreeHolding } from './worktrees/folder.ts';

type Place = Pick<Run, 'cwd' | 'worktree'>;

/** Where a run works, or is asked to. */
export type Reach = Pick<Run, 'cwd' | 'worktree' | 'target'> & { options: { addDirs?: string[] } };

export interface ProjectsParts {
  store: ProjectStore;
  worktrees: WorktreeStore;
  machines: Machines;
  settings: SettingsFile;
  rules(): Rule[];
}

/** Says which project a run works in, and what the person has decided for it. Those decisions stay in their own files. */
export class Projects {
  readonly #parts: ProjectsParts;

  constructor(parts: ProjectsParts) {
    this.#parts = parts;
  }

  async of(place: Place, machine: Machine): Promise<Project> {
    return this.#parts.store.at(await this.topOf(place, machine), machine.target);
  }

  /** The project's folder, for which no record is made. */
  async topOf({ cwd, worktree }: Place, machine: Machine): Promise<string> {
    return worktree?.project ?? (await checkoutsAbove(machine, cwd))[0] ?? cwd;
  }

  /** By the run's folder and not its project's, since a person can trust a part of a repository. */
  async isTrusted(place: Place, { target, home, files }: Machine): Promise<boolean> {
    const listed = this.#trustedFolders(target);
    const folders = await Promise.all(listed.map((folder) => files.realPath(underHome(folder, home))));
    return folders.some((folder) => folder !== null && isInside(projectFolder(place), folder));
  }

  /** The scripts that Settings has for a run's folder. */
  async scriptsOf(place: Place, machine: Machine): Promise<ProjectScripts> {
    const top = await this.topOf(place, machine);
    return scriptsAt(await entriesOn(this.#parts.settings.values, machine), projectFolder(place), top);
  }

  quotaChoiceOf(place: Place & Pick<Run, 'target'>): string | undefined {
    const entries = this.#entries(place.target);
    return entries.find(({ onQuota, folder }) => onQuota && isInside(projectFolder(place), folder))?.onQuota;
  }

  /** The entry of Settings for just this folder. */
  async entryAt(folder: string, machine: Machine): Promise<ProjectEntry | undefined> {
    return (await entriesOn(this.#parts.settings.values, machine)).find((entry) => entry.folder === folder);
  }

  /** Whether the person has let the set-up of this folder run outside the sandbox. */
  async setsUpUnconfined(folder: string, machine: Machine): Promise<boolean> {
    return (await this.entryAt(folder, machine))?.confineSetup === false;
  }

  /** Says so if the project's `belay.json` differs from what a person has accepted. */
  async whyFileIsIgnored(place: Place, machine: Machine): Promise<string | null> {
    const top = await this.topOf(place, machine);
    const accepted = (await this.entryAt(top, machine))?.accepted;
    const committed = await readProjectFile(machine.files, top).catch(messageOf);
    if (typeof committed === 'string') return committed;
    if (!committed || isSameCommands(committed, accepted ?? {})) return null;
    const state = accepted ? 'has changed, and counts as it was last accepted' : 'does not count yet';
    return `The project's belay.json ${state}. A person can accept it in the window, under New agent.`;
  }

  /**
   * A request's folders as `levelsOf` needs them. That connects to no target, so this throws for an entry there which
   * should hold for them, and would be missed because it is not named by its real path.
   */
  async placeOn(machine: Machine, asked: { cwd: string; addDirs?: string[] }): Promise<typeof asked> {
    const { target } = machine;
    const { values } = this.#parts.settings;
    const entries = target ? (await entriesOn(values, machine)).filter(({ access, onQuota }) => access || onQuota) : [];
    if (entries.length === 0) return { cwd: asked.cwd, addDirs: asked.addDirs };
    const cwd = await realFolderOn(machine, asked.cwd, 'The folder');
    const addDirs = await Promise.all((asked.addDirs ?? []).map((it) => realFolderOn(machine, it, 'An extra folder')));
    const folders = this.foldersOf({ cwd, target, options: { addDirs } });
    const missed = entries.find(
      ({ name, folder }) => folderAsNamed(name) !== folder && folders.some((each) => overlap(each, folder)),
    );
    if (!missed) return { cwd, addDirs };
    throw new Error(
      `On a target, "access" and "onQuota" count only under a folder's real path. In targets.${target}.projects, rename "${missed.name}" to "${missed.folder}".`,
    );
  }

  /** The levels that all hold for a run. `undefined` stands for the general default and ceiling. */
  levelsOf(reach: Reach): (Access | undefined)[] {
    const entries = this.#entries(reach.target);
    return entries.length === 0 ? [undefined] : levelsIn(entries, this.foldersOf(reach));
  }

  /** A run's folders, as those of the user's checkout that they stand for. */
  foldersOf({ cwd, worktree, target, options: { addDirs = [] } }: Reach): string[] {
    const { worktrees, machines } = this.#parts;
    if (target) {
      return [cwd, ...addDirs].map((folder) =>
        projectFolder({ cwd: folder, worktree: worktrees.holding(folder, target) ?? worktree }),
      );
    }
    return [cwd, ...addDirs].map((given) => {
      const folder = realPath(given) ?? given;
      const holder = worktreeHolding(folder, machines.local.privateFolder);
      return projectFolder({ cwd: folder, worktree: (holder && worktrees.get(holder)) || worktree });
    });
  }

  /** Connects to no target, so a folder there counts as trusted only by its full path. */
  list(): Promise<ProjectDetails[]> {
    const { store, worktrees, machines } = this.#parts;
    const [rules, open] = [this.#parts.rules(), worktrees.all().filter(({ state }) => state === 'open')];
    const describe = async (project: Project): Promise<ProjectDetails> => {
      const { folder, target } = project;
      const entries = this.#entries(target);
      const isOwn = ({ scope }: Rule): boolean =>
        scope.kind === 'project' && scope.target === target && isInside(scope.folder, folder);
      return {
        ...project,
        trusted: target
          ? this.#trustedFolders(target).some((each) => each.startsWith('/') && isInside(folder, each))
          : await this.isTrusted({ cwd: folder }, machines.local),
        access: levelAt(entries, folder),
        scripts: scriptsAt(entries, folder, folder),
        ruleIds: rules.filter(isOwn).map(({ id }) => id),
        worktrees: open.filter((each) => each.target === target && each.project === folder).map(({ path }) => path),
      };
    };
    return Promise.all(store.all().map(describe));
  }

  #entries(target: string | undefined): ProjectEntry[] {
    const { settings, machines } = this.#parts;
    return target ? entriesAsNamed(settings.values, target) : entriesOf(settings.values, machines.local.home);
  }

  #trustedFolders(target: string | undefined): string[] {
    const settings = this.#parts.settings.requireValid();
    return (target ? targetNamed(settings.targets, target) : settings)?.trustedFolders ?? [];
  }
}
