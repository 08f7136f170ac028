// A shell often has a folder of its project on PATH, such as `.venv/bin`. A confined command can put a `git` there,
// which whatever looks for Git outside the sandbox would then start.

import type { Files, Machine } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { searchCommand } from '../rules/shell-search.ts';

const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];

/** The entries of a `PATH` that a run in these folders can write, and the rest. */
export async function splitPath(
  { files, home }: Pick<Machine, 'files' | 'home'>,
  searchPath: string,
  folders: string[],
): Promise<{ inProject: string[]; others: string }> {
  const { delimiter, isAbsolute } = pathStyle(home);
  // The home folder holds the user's own tools, without which a CLI may not start.
  const roots = folders.filter((folder) => !isInside(home, folder));
  const entries = searchPath.split(delimiter).filter(Boolean);
  const real = await Promise.all(entries.map((entry) => (isAbsolute(entry) ? files.realPath(entry) : null)));
  const inProject = entries.filter(
    (entry, at) =>
      !isAbsolute(entry) || roots.some((root) => isInside(entry, root) || isInside(real[at] ?? entry, root)),
  );
  return { inProject, others: entries.filter((entry) => !inProject.includes(entry)).join(delimiter) };
}

/** The files in these folders of `PATH` that have the name of one of the system's programs. */
export async function shadowingPrograms(files: Files, folders: string[]): Promise<string[]> {
  const programs = (await Promise.all(folders.map((folder) => files.glob(folder, '*')))).flat();
  if (programs.length === 0) return [];
  const names = programs.map((path) => pathStyle(path).basename(path));
  const found = await Promise.all(SYSTEM_FOLDERS.map((at) => files.entriesAt(names.map((name) => `${at}/${name}`))));
  return programs.filter((_, index) => found.some((entries) => entries[index]));
}

/** A sentence for the card of a command that is to leave the sandbox, if it would start a program from these folders. */
export async function describeProjectPrograms(
  { files, platform }: Pick<Machine, 'files' | 'platform'>,
  command: string,
  folders: string[],
): Promise<string | null> {
  const names = searchCommand(command, platform).commands.flatMap(([name]) =>
    name && !/[\\/]/.test(name) ? name : [],
  );
  const paths = folders.flatMap((folder) => [...new Set(names)].map((name) => pathStyle(folder).join(folder, name)));
  const kinds = await Promise.all(paths.map((path) => files.kindOf(path)));
  const found = paths.filter((_, index) => kinds[index] === 'file');
  return found.length > 0 ? `This starts ${found.join(' and ')}, which the agent may have written.` : null;
}
