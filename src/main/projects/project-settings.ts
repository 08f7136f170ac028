import { posix } from 'node:path';
import { type Access, isWithin } from '../../shared/access.ts';
import { type ProjectScripts, type ProjectSettings, SCRIPT_NAMES } from '../../shared/project.ts';
import type { Settings } from '../../shared/settings.ts';
import { targetNamed } from '../../shared/target.ts';
import type { Machine } from '../machines/machine.ts';
import { isInside } from '../machines/paths/folders.ts';
import { underHome } from '../machines/paths/home.ts';
import { realPath } from '../machines/paths/real-paths.ts';

/** An entry of the `projects` setting, or of a target's own. */
export interface ProjectEntry extends ProjectSettings {
  /** As Settings spells it. */
  name: string;
  /** With links resolved. */
  folder: string;
}

type Table = Record<string, ProjectSettings>;

/** The deepest folder comes first. Of two names for one folder, the narrower level does. */
function entriesIn(table: Table, folderOf: (name: string, at: number) => string | null): ProjectEntry[] {
  const wider = ({ access: a }: ProjectEntry, { access: b }: ProjectEntry): number => Number(a && b && !isWithin(a, b));
  return Object.entries(table)
    .flatMap(([name, settings], at) => {
      const folder = folderOf(name, at);
      return folder === null ? [] : { ...settings, name, folder };
    })
    .sort((a, b) => b.folder.length - a.folder.length || wider(a, b) - wider(b, a));
}

/** The `projects` setting of this computer or a target. */
export function tableOf({ projects, targets }: Settings, target: string | undefined): Table {
  return target === undefined ? projects : (targetNamed(targets, target)?.projects ?? {});
}

/** Those of this computer. */
export function entriesOf({ projects }: Settings, home: string): ProjectEntry[] {
  return entriesIn(projects, (name) => realPath(underHome(name, home)));
}

export async function entriesOn(settings: Settings, { target, home, files }: Machine): Promise<ProjectEntry[]> {
  const table = tableOf(settings, target);
  const folders = await Promise.all(Object.keys(table).map((name) => files.realPath(underHome(name, home))));
  return entriesIn(table, (_, at) => folders[at] ?? null);
}

/** A target's with no connection, so each name is taken for a real path. */
export function entriesAsNamed(settings: Settings, target: string): ProjectEntry[] {
  return entriesIn(tableOf(settings, target), folderAsNamed);
}

export function folderAsNamed(name: string): string | null {
  return posix.isAbsolute(name) ? posix.resolve(name) : null;
}

export function levelAt(entries: ProjectEntry[], folder: string): Access | undefined {
  return entries.find((entry) => entry.access && isInside(folder, entry.folder))?.access;
}

/**
 * The levels that a run in these folders must stay within. `undefined` stands for the general default and ceiling,
 * which hold outside any project. They also hold for a folder that contains a project with a narrower level, or the run
 * could write in that project unasked.
 */
export function levelsIn(entries: ProjectEntry[], folders: string[]): (Access | undefined)[] {
  return folders.flatMap((folder) => {
    const level = levelAt(entries, folder);
    const holdsNarrower = entries.some(
      (inner) => level && inner.access && isInside(inner.folder, folder) && !isWithin(level, inner.access),
    );
    return holdsNarrower ? [level, undefined] : [level];
  });
}

/** Each from the deepest entry that has it. A repository does not take the scripts of a folder above its `top`. */
export function scriptsAt(entries: ProjectEntry[], folder: string, top: string): ProjectScripts {
  const own = entries.filter((entry) => isInside(folder, entry.folder) && isInside(entry.folder, top));
  const scripts: ProjectScripts = {};
  for (const entry of own) {
    for (const name of SCRIPT_NAMES) {
      const command = entry[name] ?? entry.accepted?.[name];
      if (command !== undefined) scripts[name] ??= { command, folder: entry.folder };
    }
  }
  return scripts;
}

/** Names the entries that have no effect, or not the one that they seem to have. */
export async function projectWarnings(settings: Settings, { home, files }: Machine): Promise<string[]> {
  const entries = entriesOf(settings, home);
  const warningFor = async (name: string): Promise<string[]> => {
    const entry = entries.find((each) => each.name === name);
    if (!entry || (await files.kindOf(entry.folder)) !== 'folder') {
      return [`"projects" names ${name}, which is not a folder on this computer. Correct or remove it.`];
    }
    const first = entries.find(({ folder }) => folder === entry.folder);
    return first === entry ? [] : [`"projects" names one folder as ${first?.name} and as ${name}. Remove one.`];
  };
  return (await Promise.all(Object.keys(settings.projects).map(warningFor))).flat();
}
