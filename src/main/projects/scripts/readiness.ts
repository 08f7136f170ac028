import { writeFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../shared/failure.ts';
import { isSameCommands, type Proposal, type Readiness } from '../../../shared/project.ts';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import { findCheckout, openFiles } from '../git/checkout.ts';
import { withGit } from '../git/session.ts';
import type { Projects } from '../projects.ts';
import { INCLUDE_FILE } from '../worktrees/ready/included.ts';
import { readProjectFile } from './project-file.ts';
import { includeLines, propose } from './proposal.ts';

interface Parts {
  machine: Machine;
  projects: Projects;
  settings: SettingsFile;
}

export async function readinessOf(given: string, { machine, projects }: Parts): Promise<Readiness> {
  const [cwd = given] = projects.foldersOf({ cwd: given, target: machine.target, options: {} });
  const [top, scripts] = await Promise.all([projects.topOf({ cwd }, machine), projects.scriptsOf({ cwd }, machine)]);
  async function proposal(): Promise<Proposal | null> {
    // What is accepted goes to this computer's `projects`.
    if (machine.target) return null;
    const committed = await readProjectFile(machine.files, top);
    if (committed) {
      const isAccepted = isSameCommands(committed, projects.entryAt(top)?.accepted ?? {});
      return isAccepted ? null : { source: 'belay.json', commands: committed, files: [] };
    }
    if (Object.keys(scripts).length > 0) return null;
    const found = await withGit(machine, async (session) => {
      const checkout = await findCheckout(session, top);
      return checkout && propose(await openFiles(session, checkout));
    });
    return found && (found.files.length > 0 || !isSameCommands(found.commands, {}))
      ? { source: 'files', ...found }
      : null;
  }
  try {
    return { top, scripts, proposal: await proposal(), problem: null };
  } catch (error) {
    return { top, scripts, proposal: null, problem: messageOf(error) };
  }
}

/** The commands go to Settings, where no agent can change them, and the files to a new `.worktreeinclude`. */
export async function acceptProposal(cwd: string, shown: Omit<Proposal, 'source'>, parts: Parts): Promise<Readiness> {
  const { projects, settings } = parts;
  const { top, proposal } = await readinessOf(cwd, parts);
  if (
    !proposal ||
    !isSameCommands(proposal.commands, shown.commands) ||
    !isDeepStrictEqual(proposal.files, shown.files)
  )
    throw new Error('The project has changed since that was shown. Look again, then accept.');
  const { source, commands, files } = proposal;
  const all = settings.requireValid().projects;
  const name = projects.entryAt(top)?.name ?? top;
  const entry = { ...all[name], ...(source === 'belay.json' ? { accepted: commands } : commands) };
  if (files.length > 0) await writeFile(pathStyle(top).join(top, INCLUDE_FILE), includeLines(files), { flag: 'wx' });
  settings.update({ projects: { ...all, [name]: JSON.parse(JSON.stringify(entry)) } });
  return readinessOf(cwd, parts);
}
