import type { Access } from '../../shared/access.ts';
import { projectFolder } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import {
  isSameCommands,
  type Project,
  type ProjectDetails,
  type ProjectScripts,
  SCRIPT_NAMES,
} from '../../shared/project.ts';
import type { Rule } from '../../shared/rule.ts';
import type { Run } from '../../shared/run.ts';
import { targetNamed } from '../../shared/target.ts';
import type { Machine } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import { isInside } from '../machines/paths/folders.ts';
import { underHome } from '../machines/paths/home.ts';
import { realPath } from '../machines/paths/real-paths.ts';
import type { ProjectStore } from '../storage/project-store.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { WorktreeStore } from '../storage/worktree-store.ts';
import { checkoutsAbove } from './git/checkout.ts';
import { entriesOf, entriesOn, levelAt, levelsIn, type ProjectEntry, scriptsAt } from './project-settings.ts';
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
    const entries = machine.target ? await entriesOn(this.#parts.settings.values, machine) : this.#entries(undefined);
    return scriptsAt(entries, projectFolder(place), top);
  }

  quotaChoiceOf(place: Place & Pick<Run, 'target'>): string | undefined {
    const entries = this.#entries(place.target);
    return entries.find(({ onQuota, folder }) => onQuota && isInside(projectFolder(place), folder))?.onQuota;
  }

  /** The entry of Settings for just this folder. */
  entryAt(folder: string): ProjectEntry | undefined {
    return this.#entries(undefined).find((entry) => entry.folder === folder);
  }

  /** Whether the person has let the set-up of this folder run outside the sandbox. */
  setsUpUnconfined(folder: string): boolean {
    return this.entryAt(folder)?.confineSetup === false;
  }

  /** Says so if the project's `belay.json` differs from what a person has accepted. */
  async whyFileIsIgnored(place: Place, machine: Machine): Promise<string | null> {
    const top = await this.topOf(place, machine);
    const accepted = this.entryAt(top)?.accepted;
    const committed = await readProjectFile(machine.files, top).catch(messageOf);
    if (typeof committed === 'string') return committed;
    if (machine.target) {
      const scripts = await this.scriptsOf(place, machine);
      const unset = SCRIPT_NAMES.filter((name) => committed?.[name] !== undefined && !scripts[name]);
      const remedy = `Copy its ${unset.join(' and ')} to targets.${machine.target}.projects in settings.json.`;
      return unset.length > 0 ? `The project's belay.json does not count on a target. ${remedy}` : null;
    }
    if (!committed || isSameCommands(committed, accepted ?? {})) return null;
    const state = accepted ? 'has changed, and counts as it was last accepted' : 'does not count yet';
    return `The project's belay.json ${state}. A person can accept it in the window, under New agent.`;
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
    return target ? [] : entriesOf(this.#parts.settings.values, this.#parts.machines.local.home);
  }

  #trustedFolders(target: string | undefined): string[] {
    const settings = this.#parts.settings.requireValid();
    return (target ? targetNamed(settings.targets, target) : settings)?.trustedFolders ?? [];
  }
}
