import { z } from 'zod';
import { type Access, ASK_FIRST, describeAccess, isWithin, narrowest } from '../../shared/access.ts';
import { parseInput } from '../../shared/api/index.ts';
import { parseOrExplain } from '../../shared/explain-input.ts';
import { parseCommand } from '../../shared/message.ts';
import { type DeviceView, digestOfCard, type SignedCall } from '../../shared/remote.ts';
import { Prompt } from '../../shared/run.ts';
import { isInside } from '../machines/paths/folders.ts';
import { entriesOf } from '../projects/project-settings.ts';
import type { Reach } from '../projects/projects.ts';
import type { RemoteParts } from './parts.ts';

// Lists of what a device may say, so that an option added to a run later starts out closed to it.
const DeviceStart = z.strictObject({
  provider: z.string(),
  cwd: z.string(),
  prompt: Prompt,
  keepOpen: z.boolean().optional(),
  isolation: z.literal('worktree').optional(),
  sandbox: z.literal('read-only').optional(),
  /** The project's own, and never a command. */
  check: z.literal(true).optional(),
});
const DeviceMessage = z.strictObject({ id: z.number().int().positive(), prompt: Prompt });

/** Some of a CLI's own commands change its settings, or run a shell. */
function checkWords(prompt: string): void {
  if (parseCommand(prompt) || /^\s*[!$]/.test(prompt)) {
    throw new Error("A CLI's own commands are sent only at the computer. Begin with a word.");
  }
}

/** A project with no level of its own asks first, however wide the ceiling for IDEs is. */
function levelIn(reach: Reach, { projects, settings }: RemoteParts): Access {
  const otherwise = narrowest([ASK_FIRST, settings.values.ceiling]);
  return narrowest(projects.projects.levelsOf(reach).map((level) => level ?? otherwise));
}

/** The projects on this computer that are in Settings, or that an agent has worked in. */
async function knownFolders({ projects, settings, machines }: RemoteParts): Promise<string[]> {
  const listed = entriesOf(settings.values, machines.local.home);
  const worked = (await projects.projects.list()).filter(({ target }) => !target);
  return [...new Set([...listed, ...worked].map(({ folder }) => folder))].sort();
}

export async function knownProjects(parts: RemoteParts): Promise<DeviceView['projects']> {
  return Promise.all(
    (await knownFolders(parts)).map(async (folder) => {
      // A folder that cannot be read is refused when an agent starts there, and must not hide the others.
      const scripts = await parts.projects.projects.scriptsOf({ cwd: folder }, parts.machines.local).catch(() => null);
      return { folder, level: levelIn({ cwd: folder, options: {} }, parts), hasCheck: scripts?.check !== undefined };
    }),
  );
}

async function checkAnswer({ input, shown }: SignedCall, { inbox }: RemoteParts): Promise<void> {
  const { id, decision } = parseInput('approvals.decide', input);
  if (decision.verdict === 'allow' && decision.command !== undefined) {
    throw new Error('A device cannot edit a command. Deny it and say what to run instead.');
  }
  const approval = inbox.pending.find((each) => each.id === id) ?? inbox.refuseAbsent(id);
  if (decision.verdict === 'allow' && approval.request.kind === 'access') {
    throw new Error('Wider access is granted only at the computer.');
  }
  if (shown !== (await digestOfCard(approval))) throw new Error('That is not the request that waits. Look again.');
}

async function checkStart({ input }: SignedCall, parts: RemoteParts): Promise<void> {
  const { cwd, prompt } = parseOrExplain(DeviceStart, input);
  checkWords(prompt);
  if ((await knownFolders(parts)).includes(cwd)) return;
  throw new Error(`${cwd} is not a project that Belay knows. Start its first agent at the computer.`);
}

async function checkMessage({ input }: SignedCall, parts: RemoteParts): Promise<void> {
  const { id, prompt } = parseOrExplain(DeviceMessage, input);
  checkWords(prompt);
  const known = await knownFolders(parts);
  const run = parts.runs.get({ id });
  const isKnown = (folder: string): boolean => known.some((project) => isInside(folder, project));
  if (run.target || !parts.projects.projects.foldersOf(run).every(isKnown)) {
    throw new Error(`Run ${id} works outside the known projects on this computer. Write to it from there.`);
  }
  const [access, level] = [run.options.access, levelIn(run, parts)];
  if (!isWithin(access, level)) {
    throw new Error(
      `Run ${id} (${describeAccess(access)}) has more access than its project (${describeAccess(level)}). Write to it at the computer, or raise the project's level there in Settings.`,
    );
  }
}

/** Rights say which methods a device may call. This throws for what it may not ask of them. */
export async function checkDeviceCall(call: SignedCall, parts: RemoteParts): Promise<void> {
  if (call.method === 'approvals.decide') await checkAnswer(call, parts);
  if (call.method === 'runs.start') await checkStart(call, parts);
  if (call.method === 'runs.send') await checkMessage(call, parts);
}
