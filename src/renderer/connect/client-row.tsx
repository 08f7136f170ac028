import { type ReactNode, useState } from 'react';
import type { ClientStatus, ConnectAction, ConnectResult } from '../../shared/api/connect.ts';
import type { RunStatus } from '../../shared/run-status.ts';
import { call } from '../host/connection.ts';
import { useShortFolder } from '../stores/host.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';
import { ChangeDialog, type Proposal } from './change-dialog.tsx';

const STATES: Record<ClientStatus['state'], { mark: RunStatus; words?: string }> = {
  registered: { mark: 'succeeded', words: 'registered' },
  outdated: { mark: 'waiting', words: 'its entry needs repair' },
  absent: { mark: 'queued' },
  unreadable: { mark: 'failed', words: 'its file cannot be edited' },
};

export function ClientRow({ client, onChanged }: { client: ClientStatus; onChanged(): void }): ReactNode {
  const { id, label, state, installed, connected, problem } = client;
  const file = useShortFolder(client.file);
  const { error, run } = useAction();
  const [proposal, setProposal] = useState<Proposal>();
  const [result, setResult] = useState<ConnectResult>();
  const backup = useShortFolder(result?.backup ?? '');

  function propose(action: ConnectAction): void {
    const change = { client: id, action };
    run(async () => setProposal({ change, preview: await call('connect.preview', change) }));
  }

  function close(): void {
    setProposal(undefined);
    onChanged();
  }

  const offer = (verb: string, action: ConnectAction): ReactNode => (
    <Button aria-label={`${verb} ${label}`} className="w-20" onClick={() => propose(action)}>
      {verb}
    </Button>
  );

  return (
    <li aria-label={label} className="flex items-start gap-2 px-3.5 py-2.5">
      <Mark state={STATES[state].mark} />
      <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
        <p>
          <span className="mr-1.5 font-medium">{label}</span>{' '}
          <span className="text-muted">
            {dotted(installed || connected ? 'seems installed' : 'not found', STATES[state].words)}
          </span>
          {connected && <span className="text-good"> · connected now</span>}
        </p>
        <p className="text-xs text-muted">{file}</p>
        {problem && <p className="text-xs text-bad">{problem}</p>}
        <p role="status" className="text-xs text-good">
          {result?.message} {backup && `The file as it was is kept in ${backup}.`}
        </p>
        {error && <ErrorText>{error}</ErrorText>}
      </div>
      {(state === 'absent' || state === 'outdated') && offer(state === 'absent' ? 'Connect' : 'Repair', 'connect')}
      {(state === 'registered' || state === 'outdated') && offer('Remove', 'disconnect')}
      {proposal && <ChangeDialog {...proposal} onApplied={setResult} onClose={close} />}
    </li>
  );
}
