import { Code, GitBranchPlus, Play, RotateCw, SquareTerminal, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Worktree } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { call, IS_PHONE } from '../host/connection.ts';
import { openInEditor } from '../stores/editor.ts';
import { launchTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { ProposalCard, useReadiness } from './proposal.tsx';

/** Why a run is queued, and the way out if it is for a folder. */
export function QueuedNote({
  run: { id, status, progress, worktree, conversationId, quotaWait },
}: {
  run: RunSummary;
}): ReactNode {
  // A wait for the quota has a note of its own.
  if (status !== 'queued' || !progress.action || quotaWait?.until) return null;
  const isNew = progress.turns === 0 && !worktree && conversationId === null;
  return (
    <div className="flex flex-wrap items-center gap-2 px-2.5 pb-2">
      <p className="flex-1 text-muted">Queued: {progress.action}</p>
      {isNew && !IS_PHONE && progress.action.startsWith('folder in use') && (
        <Button
          title="It starts now, from the last commit."
          onClick={() => attempt(call('scripts.moveToWorktree', { id }))}
        >
          <GitBranchPlus size={13} />
          Move to a worktree
        </Button>
      )}
    </div>
  );
}

/** What a person can do in a run's worktree. */
export function WorkplaceBar({ run }: { run: RunSummary }): ReactNode {
  return run.worktree?.state === 'open' && <OpenWorkplace run={run} worktree={run.worktree} />;
}

function OpenWorkplace({
  run: { id, cwd, target, status },
  worktree,
}: {
  run: RunSummary;
  worktree: Worktree;
}): ReactNode {
  const { value: readiness, reload } = useReadiness(cwd, target);
  const [proposing, setProposing] = useState(false);
  const { busy, error, run } = useAction();
  const { scripts, proposal } = readiness ?? {};
  const { port, setup } = worktree;
  const canSetUp = isResting(status) && !busy;
  const setUp = (): void => void (canSetUp && run(() => call('scripts.setUpAgain', { id })));
  const needsSetup = scripts?.setup && (setup?.status === 'failed' || (setup?.status === 'pending' && setup.wasTried));
  function accepted(): void {
    setProposing(false);
    reload();
    if (proposal?.commands.setup) setUp();
  }
  return (
    <div className="shrink-0 space-y-1 px-2 pb-1.5 text-xs">
      <div className="flex flex-wrap items-center gap-1">
        {(needsSetup || busy) && (
          <Button look="quiet" aria-disabled={!canSetUp} onClick={setUp}>
            <RotateCw size={13} className="text-bad" />
            {busy ? 'Setting up…' : 'Retry set-up'}
          </Button>
        )}
        {proposal && (
          <Button look="quiet" onClick={() => setProposing(true)}>
            <Wrench size={13} />
            Set up this project…
          </Button>
        )}
        {scripts?.run && (
          <Button
            look="quiet"
            title={`Runs “${scripts.run.command}” on the agent's files, in a terminal and with no sandbox.`}
            onClick={() => attempt(launchTerminal({ kind: 'script', runId: id }))}
          >
            <Play size={13} />
            Run
          </Button>
        )}
        <Button look="quiet" onClick={() => attempt(launchTerminal({ kind: 'shell', cwd, target }))}>
          <SquareTerminal size={13} />
          Terminal
        </Button>
        {!target && (
          <Button look="quiet" onClick={() => openInEditor({ path: worktree.path })}>
            <Code size={13} />
            Open in editor
          </Button>
        )}
        {port && (
          <span className="px-1.5 text-muted select-text" title="BELAY_PORT is the first of these.">
            Ports {port}–{port + 9}
          </span>
        )}
      </div>
      {error && <ErrorText>{error}</ErrorText>}
      {proposal && (
        <Dialog title="Set up this project" open={proposing} onClose={() => setProposing(false)}>
          <ProposalCard cwd={cwd} target={target} proposal={proposal} onAccepted={accepted} />
        </Dialog>
      )}
    </div>
  );
}
