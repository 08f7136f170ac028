import { type ReactNode, useState } from 'react';
import type { WatchChange, WatchPreview } from '../../../shared/api/watch.ts';
import type { WatchStatus } from '../../../shared/watched.ts';
import { EditPreview } from '../../connect/edit-preview.tsx';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';
import { Panel, type SectionProps, Setting } from '../setting.tsx';
import { Toggle, ToggleSetting } from '../simple-settings.tsx';

interface Proposal {
  change: WatchChange;
  preview: WatchPreview;
}

function WatchSwitch({ status }: { status: WatchStatus }): ReactNode {
  const { provider, label, isOn, how, problem } = status;
  const [proposal, setProposal] = useState<Proposal>();
  const { error, run } = useAction();
  const title = `Watch ${label}`;

  async function propose(change: WatchChange): Promise<void> {
    setProposal({ change, preview: await call('watch.preview', change) });
  }

  async function apply({ change, preview: { fingerprint } }: Proposal): Promise<void> {
    try {
      await call('watch.apply', { ...change, fingerprint });
    } catch (failure) {
      // The file may have changed, and then the next try must be of the change as it is now.
      await propose(change);
      throw failure;
    }
  }

  const toggle = (on: boolean): void => run(() => propose({ provider, action: on ? 'watch' : 'unwatch' }));
  return (
    <div className="space-y-2">
      <div className="flex items-start gap-6">
        <div className="min-w-0 flex-1">
          <p>{label}</p>
          <p className="text-xs text-muted">{how}</p>
        </div>
        <Toggle label={title} isOn={isOn} onChange={toggle} />
      </div>
      {(error ?? problem) && <ErrorText>{error ?? problem}</ErrorText>}
      {proposal && (
        <FormDialog
          title={proposal.change.action === 'watch' ? title : `Stop watching ${label}`}
          submitLabel={proposal.change.action === 'watch' ? 'Watch' : 'Stop watching'}
          onSubmit={() => apply(proposal)}
          onClose={() => setProposal(undefined)}
        >
          <p>{proposal.preview.summary}</p>
          {proposal.preview.edit && <EditPreview {...proposal.preview.edit} />}
        </FormDialog>
      )}
    </div>
  );
}

export function WatchSection({ values }: SectionProps): ReactNode {
  const { value: statuses, error } = useFetched(values.watch, () => call('watch.status'), {
    topic: 'terminals',
    onReturn: true,
  });
  return (
    <>
      <p className="text-muted">
        A watched CLI shows in Agents, whichever terminal you start it in. It asks there and in the inbox, and the first
        answer wins. Your deny rules apply to what it asks.
      </p>
      <Panel>
        <Setting name="watch" label="Watch" error={error}>
          {statuses?.map((status) => (
            <WatchSwitch key={status.provider} status={status} />
          ))}
        </Setting>
        <ToggleSetting
          values={values}
          name="allowRulesWhenWatching"
          label="Let allow rules answer for them"
          hint="A command leaves a CLI’s sandbox only under a rule marked “May leave the sandbox”."
        />
      </Panel>
    </>
  );
}
