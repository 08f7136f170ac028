import type { ReactNode } from 'react';
import { projectFolder, type WorktreePlace } from '../../shared/changes.ts';
import { describePlace, isLeaseName, membersOf, targetNamed } from '../../shared/target.ts';
import { pathInside } from '../../shared/transcript/format.ts';
import { expandHome, useHost, useShortFolder } from '../stores/host.ts';
import { AGREED, changeSetting, changeTargets, including, requireFullPath } from '../stores/settings.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { TRUST_RISK } from '../ui/risks.ts';
import { ErrorText, Risk } from '../ui/text.tsx';
import { announce } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';

export const TRUST_TIMING = 'It applies from an agent’s next start.';

/** A worktree has the trust of its project. */
type Place = Parameters<typeof describePlace>[0] & { worktree?: WorktreePlace };

/** By the paths as written. The host also follows links, and has the last word. */
export function useTrusted(place: Place): boolean {
  const [cwd, { target }] = [projectFolder(place), place];
  const plain = (path: string): string => (target ? path : expandHome(path)).replace(/[\\/]+$/, '');
  const covers = (folder: string): boolean =>
    plain(folder) === plain(cwd) || pathInside(plain(cwd), plain(folder)) !== undefined;
  return useHost(({ settings }) => {
    if (!settings) return false;
    const { targets } = settings.values;
    const machines = target ? membersOf(targets, target).map((name) => targetNamed(targets, name)) : [settings.values];
    return machines.length > 0 && machines.every((machine) => machine?.trustedFolders.some(covers));
  });
}

/** Each machine has a list of its own, since the same path on another is another folder. */
export async function trustFolder(place: Place): Promise<void> {
  const [cwd, { target }] = [projectFolder(place), place];
  requireFullPath(cwd);
  if (target && isLeaseName(target)) throw new Error('A folder in Paperclip’s sandbox cannot be trusted.');
  if (target) {
    await changeTargets(target, ({ trustedFolders }) => ({ trustedFolders: including(trustedFolders, cwd) }), AGREED);
  } else {
    await changeSetting('trustedFolders', (folders) => including(folders, cwd), AGREED);
  }
  announce(`Trusted ${describePlace({ cwd, target })}. ${TRUST_TIMING}`);
}

export function TrustNotice({ place }: { place: Place }): ReactNode {
  return (
    <>
      <p className="wrap-anywhere">
        Trust <Revealed text={useShortFolder(describePlace({ ...place, cwd: projectFolder(place) }))} /> and every
        folder under it?
      </p>
      <Risk>{TRUST_RISK}</Risk>
      <p className="text-xs text-muted">{TRUST_TIMING} You can take it back in Settings.</p>
    </>
  );
}

export function TrustDialog({ place, onClose }: { place: Place; onClose(): void }): ReactNode {
  return (
    <FormDialog
      title="Trust this folder"
      submitLabel="Trust folder"
      onSubmit={() => trustFolder(place)}
      onClose={onClose}
    >
      <TrustNotice place={place} />
    </FormDialog>
  );
}

/** Goes under a field in which a folder is chosen. */
export function TrustOffer({ place }: { place: Place }): ReactNode {
  const trusted = useTrusted(place);
  const { error, run } = useAction();
  if (place.cwd === '') return <p className="h-4" />;
  if (trusted) return <p className="text-xs text-muted">Trusted: its own hooks, MCP servers and settings can load.</p>;
  return (
    <details>
      <summary className="w-fit text-xs text-muted hover:text-ink">Trust this folder…</summary>
      <div className="mt-1.5 space-y-2 rounded-md bg-well p-2.5">
        <TrustNotice place={place} />
        {error && <ErrorText>{error}</ErrorText>}
        <Button onClick={() => run(() => trustFolder(place))}>Trust folder</Button>
      </div>
    </details>
  );
}
