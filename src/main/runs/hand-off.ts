import { type Access, ASK_FIRST, isWithin } from '../../shared/access.ts';
import { type ChangedFile, projectFolder } from '../../shared/changes.ts';
import type { StoredEvent } from '../../shared/event.ts';
import { HostOptions, type RunRequest, type RunSummary, TaskOptions } from '../../shared/run.ts';
import type { Provider } from '../providers/provider.ts';
import { Brief } from './brief.ts';

/** A run, or a conversation from History. One that never was a run has no options, and gets the default access. */
export interface HandOffSource extends Pick<RunSummary, 'title' | 'provider' | 'cwd' | 'target'> {
  run: RunSummary | null;
  eventsAfter(seq: number): Promise<StoredEvent[]>;
}

/** The request that continues the source's work with another provider. */
export async function handOffRequest(
  source: HandOffSource,
  changed: ChangedFile[],
  to: Provider,
  prompt: string | undefined,
): Promise<RunRequest> {
  const { run, cwd, target } = source;
  const brief = new Brief();
  const planning = run?.options.plan ?? false;
  for (
    let page = await source.eventsAfter(0);
    page.length > 0;
    page = await source.eventsAfter(page.at(-1)?.seq ?? 0)
  ) {
    for (const { event } of page) brief.add(event);
  }
  brief.addChanges(changed);
  // A worktree that was never made holds no work, so the new run gets one of its own.
  const unmade = run?.worktree?.state === 'planned' ? run.worktree : undefined;
  const folderFor = (folder: string): string => projectFolder({ cwd: folder, worktree: unmade });
  return {
    ...TaskOptions.extend(HostOptions.shape).parse(run?.options ?? {}),
    provider: to.id,
    prompt: brief.text(source.title, source.provider, prompt),
    cwd: folderFor(cwd),
    target,
    isolation: unmade && 'worktree',
    ...accessFor(to, run?.options.access ?? ASK_FIRST, planning),
    plan: planning && to.capabilities.options.includes('plan'),
    owner: run?.owner ?? undefined,
    keepOpen: run?.keepOpen,
    addDirs: run?.options.addDirs.map(folderFor),
    maxTokens: run?.budget?.step,
  };
}

/** The same as before, or asking first where the new provider cannot enforce that and asking is no wider. */
function accessFor(provider: Provider, before: Access, planning: boolean): Access {
  const cannot = provider.refuseAccess(before) || (planning && !provider.capabilities.options.includes('plan'));
  return cannot && isWithin(ASK_FIRST, before) ? ASK_FIRST : before;
}
