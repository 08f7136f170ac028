import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../../shared/failure.ts';
import { isSameCommands, type Proposal, type Readiness } from '../../../shared/project.ts';
import { targetNamed } from '../../../shared/target.ts';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import { findCheckout, openFiles } from '../git/checkout.ts';
import { withGit } from '../git/session.ts';
import { tableOf } from '../project-settings.ts';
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
    const committed = await readProjectFile(machine.files, top);
    if (committed) {
      const isAccepted = isSameCommands(committed, (await projects.entryAt(top, machine))?.accepted ?? {});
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
  const { machine, projects, settings } = parts;
  const { top, proposal } = await readinessOf(cwd, parts);
  if (
    !proposal ||
    !isSameCommands(proposal.commands, shown.commands) ||
    !isDeepStrictEqual(proposal.files, shown.files)
  )
    throw new Error('The project has changed since that was shown. Look again, then accept.');
  const { source, commands, files } = proposal;
  settings.requireValid();
  const name = (await projects.entryAt(top, machine))?.name ?? top;
  if (files.length > 0) await writeIncludeFile(machine, top, files);
  const values = settings.requireValid();
  const all = tableOf(values, machine.target);
  const entry = { ...all[name], ...(source === 'belay.json' ? { accepted: commands } : commands) };
  const change = { projects: { ...all, [name]: JSON.parse(JSON.stringify(entry)) } };
  const { target } = machine;
  const own = target && targetNamed(values.targets, target);
  if (target === undefined) settings.update(change);
  else if (own) settings.update({ targets: { ...values.targets, [target]: { ...own, ...change } } });
  else throw new Error(`Nothing can be saved for ${target}, which is no target in Settings.`);
  return readinessOf(cwd, parts);
}

async function writeIncludeFile({ disk }: Machine, top: string, files: string[]): Promise<void> {
  const { join } = pathStyle(top);
  const path = Buffer.from(join(top, INCLUDE_FILE));
  const edit = await disk.beginEdit(top);
  try {
    const made = join(edit.aside, INCLUDE_FILE);
    await edit.writeFile(made, Buffer.from(includeLines(files)), 0o666, false);
    if (await disk.entryAt(path)) throw new Error(`${path} is there already. Look again, then accept.`);
    await edit.move(Buffer.from(made), path);
    await edit.commit();
  } catch (error) {
    await edit.rollBack().catch(() => {});
    throw error;
  }
}
