import { type Access, ASK_FIRST, isWithin } from '../../shared/access.ts';
import { type ChangedFile, projectFolder } from '../../shared/changes.ts';
import type { RunEvent } from '../../shared/event.ts';
import { HostOptions, type Run, type RunRequest, type RunSummary, TaskOptions } from '../../shared/run.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Caller } from '../callers/caller.ts';
import type { Provider } from '../providers/provider.ts';
import { findRole } from '../providers/roles.ts';
import { Brief } from './brief.ts';
import type { Launcher } from './launcher.ts';
import { ceilingOf } from './limits.ts';
import type { RunParts } from './parts.ts';
import { outcomeOfFailure } from './tally.ts';

/** A run, or a conversation from History. One that never was a run has no options, and gets the default access. */
export interface HandOffSource extends Pick<RunSummary, 'title' | 'provider' | 'cwd' | 'target'> {
  run: RunSummary | null;
  events: AsyncIterable<RunEvent>;
}

/** The new run is made first, so that a refusal leaves the old one working. */
export async function handOff(
  {
    providers,
    worktrees,
    tracker,
    runs,
    outbox,
    launcher,
    dataFolder,
    settings,
    projects,
  }: RunParts & { launcher: Launcher },
  source: HandOffSource,
  providerId: string,
  prompt: string | undefined,
  caller: Caller,
): Promise<Run> {
  const { run } = source;
  const provider = providers.get(providerId);
  if (run) await worktrees.checkPresent(run);
  const undelivered = run ? handedOn(run, settings.values, projects.levelsOf(run)) : [];
  const brief = await briefOf(source, undelivered, run ? await tracker.changedFiles(run) : []);
  const request = requestFor(source, provider, brief.text(source.title, source.provider, prompt));
  // Belay's roles work with every provider, whereas a CLI's own agents stay behind.
  const agent = findRole(dataFolder, run?.options.agent)?.name;
  const next = await launcher.start({ ...request, agent }, caller, run);
  for (const warning of brief.warnings()) runs.find(next.id)?.warn(warning);
  // Linked first, so that whoever waits for the old run learns where the work went.
  if (run) runs.edit(run.id, (old) => Object.assign(old, { handedTo: next.id }));
  runs.edit(next.id, (each) => Object.assign(each, { handedFrom: run?.id ?? null }));
  // An agent that hands on its own work is the new run's parent, and waits for it.
  if (run && !runs.lineage(next.parentId).includes(run.id)) {
    runs.edit(run.id, (old) => {
      for (const id of undelivered) outbox.remove(old, id);
    });
    const outcome = outcomeOfFailure({ kind: 'stopped', message: `Handed off to run ${next.id}.` });
    await runs.stop(runs.treeOf(run.id), () => outcome);
  }
  return runs.read({ id: next.id });
}

/**
 * The ids of the undelivered messages that go into the brief. The others stay behind, unsent: one with a credential,
 * since the brief has only its mask, and one from above its sender's ceiling, which a person may have denied.
 */
function handedOn({ messages, options }: RunSummary, settings: Settings, levels: (Access | undefined)[]): string[] {
  return messages
    .filter(
      ({ masked, sender }) =>
        !masked && (sender.kind === 'window' || isWithin(options.access, ceilingOf(settings, sender, levels))),
    )
    .map(({ id }) => id);
}

async function briefOf(source: HandOffSource, undelivered: string[], changed: ChangedFile[]): Promise<Brief> {
  const brief = new Brief(new Set(undelivered));
  for await (const event of source.events) brief.add(event);
  brief.addChanges(changed);
  return brief;
}

/** The request that continues the source's work with another provider. */
export function requestFor(
  { run, cwd, target }: Omit<HandOffSource, 'events'>,
  to: Provider,
  prompt: string,
): RunRequest {
  const planning = run?.options.plan ?? false;
  // A worktree that was never made holds no work, so the new run gets one of its own.
  const unmade = run?.worktree?.state === 'planned' ? run.worktree : undefined;
  const folderFor = (folder: string): string => projectFolder({ cwd: folder, worktree: unmade });
  return {
    ...TaskOptions.extend(HostOptions.shape).parse(run?.options ?? {}),
    provider: to.id,
    prompt,
    cwd: folderFor(cwd),
    target,
    isolation: unmade && 'worktree',
    base: unmade?.isFromHead === false ? unmade.base : undefined,
    ...accessFor(to, run?.options.access ?? ASK_FIRST, planning, target),
    plan: planning && to.capabilities.options.includes('plan'),
    owner: run?.owner ?? undefined,
    keepOpen: run?.keepOpen,
    addDirs: run?.options.addDirs.map(folderFor),
    maxTokens: run?.budget?.step,
  };
}

/** The same as before, or asking first where the new provider cannot enforce that and asking is no wider. */
function accessFor(provider: Provider, before: Access, planning: boolean, target: string | undefined): Access {
  const platform = target ? 'linux' : process.platform;
  const cannot =
    provider.refuseAccess(before, platform) || (planning && !provider.capabilities.options.includes('plan'));
  return cannot && isWithin(ASK_FIRST, before) ? ASK_FIRST : before;
}
