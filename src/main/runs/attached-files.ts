import { isDeepStrictEqual } from 'node:util';
import { MAX_ATTACHMENT_BYTES } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import { onMachine } from '../../shared/target.ts';
import { credentialPaths } from '../approvals/confinement/credentials.ts';
import { HiddenFiles } from '../approvals/rules/reading/hidden-files.ts';
import type { Caller } from '../callers/caller.ts';
import type { Machine } from '../machines/machine.ts';
import { isInside, lineage, pathStyle } from '../machines/paths/folders.ts';
import { mayContain } from '../machines/paths/real-paths.ts';
import { worktreeHolding } from '../projects/worktrees/folder.ts';
import { readCliSettings } from '../providers/cli-settings.ts';
import { BUILT_IN_PROVIDERS } from '../providers/registry.ts';
import { type FileContent, refusal } from './attachments.ts';

export interface Attacher {
  caller: Caller;
  /** The caller's own run, if it is an agent. */
  sender: Run | undefined;
  /** Where the caller's paths lead. */
  machine: Machine;
  /** The folder of the run that gets the file, if that is on the same machine. */
  folder: string | undefined;
}

/** The host can read every file of the user's, so it reads for a program only what no agent is kept from. */
export async function readAttachedFile(path: string, attacher: Attacher): Promise<FileContent> {
  const { caller, sender, machine } = attacher;
  const { isAbsolute, basename } = pathStyle(machine.home);
  if (!isAbsolute(path)) throw refusal(path, 'Give its absolute path.');
  const real = await machine.files.realPath(path);
  if (real === null) throw refusal(path, 'Its links cannot be followed.');
  const reason = caller.kind === 'window' ? null : await whyClosed(path, real, attacher);
  if (reason) throw refusal(path, reason);

  // An agent could put a link in place of the file, or of a folder of its own, while the file is read.
  const watched = lineage(real).filter((each) => sender && foldersOf(sender).some((own) => isInside(each, own)));
  const before = await machine.files.entriesAt(watched);
  const bytes = await machine.files.read(real, MAX_ATTACHMENT_BYTES + 1);
  if (bytes === null) throw refusal(path, `There is no such file${onMachine(machine)}.`);
  if (bytes === undefined) throw refusal(path, 'It is no file that can be read.');
  const isSteady =
    before.every((entry) => entry?.kind !== 'other') &&
    isDeepStrictEqual(before, await machine.files.entriesAt(watched));
  if (!isSteady) throw refusal(path, 'It changed while it was read. Try again.');
  return { name: basename(path), bytes };
}

function foldersOf({ cwd, options }: Run): string[] {
  return [cwd, ...options.addDirs];
}

async function whyClosed(path: string, real: string, attacher: Attacher): Promise<string | null> {
  const { caller, sender, machine, folder } = attacher;
  const { files, home, privateFolder, keptFolder, target } = machine;
  const env = { ...machine.env, ...(!target && caller.variables) };
  const liesIn = async (roots: string[]): Promise<boolean> => {
    const resolved = await Promise.all(roots.map((root) => files.realPath(root)));
    return [...roots, ...resolved].some((root) => root && (mayContain(root, real) || mayContain(root, path)));
  };
  // `/proc` and `/dev` show the variables and open files of every process.
  if (await liesIn([...credentialPaths(home, machine.env), ...credentialPaths(home, env), '/proc', '/dev'])) {
    return 'It lies where credentials are kept.';
  }
  if ((await liesIn([privateFolder, keptFolder])) && !worktreeHolding(real, keptFolder)) {
    return "It is part of Belay's own data.";
  }
  const access = sender?.options.access;
  const readsAnywhere = access?.sandbox === 'danger-full-access' && access.approvals === 'auto';
  if (sender && !readsAnywhere && !foldersOf(sender).some((own) => isInside(real, own))) {
    return `Run ${sender.id} can attach only what is in its own folders.`;
  }
  const settings = readCliSettings(BUILT_IN_PROVIDERS, machine, () => env);
  const projects = new Set(
    [sender?.cwd ?? caller.folder, folder, ...lineage(real).slice(1)].filter((each) => each != null),
  );
  const patterns = await Promise.all([...projects].map((each) => settings.hiddenFiles(each, 0)));
  if (patterns.includes(undefined)) return "An agent CLI's settings cannot be read, and they may deny it.";
  const hidden = new HiddenFiles(patterns.flatMap((each) => each ?? []));
  return hidden.includes(path) || hidden.includes(real) ? "An agent CLI's settings keep agents from reading it." : null;
}
