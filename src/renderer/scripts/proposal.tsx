import type { ReactNode } from 'react';
import { type Proposal, type Readiness, SCRIPT_LABELS, SCRIPT_NAMES } from '../../shared/project.ts';
import { call } from '../host/connection.ts';
import { type Fetched, useFetched } from '../host/use-fetched.ts';
import { Button } from '../ui/button.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';

/** An empty folder has none. */
export function useReadiness(cwd: string, target?: string): Fetched<Readiness | null> {
  const ask = async (place: { cwd: string; target?: string }): Promise<Readiness | null> =>
    place.cwd ? call('scripts.get', place) : null;
  return useFetched({ cwd, target }, ask, { topic: 'settings', onReturn: true });
}

interface ProposalProps {
  cwd: string;
  target?: string;
  proposal: Proposal;
  onAccepted(): void;
}

/** Shows all that one click accepts. */
export function ProposalCard({
  cwd,
  target,
  proposal: { source, commands, files },
  onAccepted,
}: ProposalProps): ReactNode {
  const { busy, error, run } = useAction();
  const rows = [
    ['Copy', files.join(', ')],
    ...SCRIPT_NAMES.map((name) => [SCRIPT_LABELS[name], commands[name] ?? '']),
  ].filter(([, text]) => text);
  function accept(): void {
    if (!busy) run(() => call('scripts.accept', { cwd, target, commands, files }).then(onAccepted));
  }
  return (
    <section aria-label="Proposed commands" className="space-y-1.5 rounded-md border bg-well p-2.5 text-xs">
      <p className="font-medium">
        {source === 'files'
          ? 'To let a worktree run this project, Belay proposes:'
          : "The project's belay.json counts once you accept it:"}
      </p>
      <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-0.5">
        {rows.map(([label, text = '']) => (
          <div key={label} className="contents">
            <dt className="text-muted">{label}</dt>
            <dd className="font-mono whitespace-pre-wrap wrap-anywhere">
              <Revealed text={text} />
            </dd>
          </div>
        ))}
      </dl>
      <div className="flex items-center gap-2">
        <p className="flex-1 text-muted">
          {rows.length === 0
            ? 'It has no commands now.'
            : `The commands are saved in Settings, ${target ? `for ${target}` : 'under Projects'}`}
          {rows.length > 0 && (files.length > 0 ? ', and the files in a new .worktreeinclude.' : '.')}
        </p>
        <Button aria-disabled={busy} onClick={accept}>
          Accept
        </Button>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </section>
  );
}
