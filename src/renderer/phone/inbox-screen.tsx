import { Bell, CircleCheck, WifiOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { Approval } from '../../shared/approval.ts';
import { describeDecider } from '../../shared/caller.ts';
import { NO_RUN } from '../../shared/watched.ts';
import { Card, focusCard } from '../inbox/card.tsx';
import { OUTCOME_LABELS, OutcomeMark, shortSummary } from '../inbox/outcome.tsx';
import { Row } from '../panes/pane-row.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { SectionHeading } from '../ui/text.tsx';
import { Moment } from '../ui/time.tsx';
import { attempt } from '../ui/toasts.tsx';
import { Empty, Header, Page } from './frame.tsx';
import { CAN_NOTIFY, setNotifications } from './notifications.ts';
import { goTo } from './route.ts';
import { useDevice, useIsCurrent } from './store.ts';

/** Until the app has caught up, any of them may have been answered or withdrawn. */
export function Cards({ approvals }: { approvals: Approval[] }): ReactNode {
  return (
    <fieldset aria-label="Waiting for you" disabled={!useIsCurrent()} className="min-w-0 space-y-3 empty:hidden">
      {approvals.map((approval) => (
        <Card key={approval.id} approval={approval} />
      ))}
    </fieldset>
  );
}

function NotifyButton(): ReactNode {
  const { view } = useDevice();
  if (!view || view.pushEndpoint || !CAN_NOTIFY) return null;
  return (
    <Button look="quiet" onClick={() => attempt(setNotifications(view, true))}>
      <Bell size={16} /> Notify me
    </Button>
  );
}

/** `soughtId` is the card of a notification that was tapped. */
export function InboxScreen({ soughtId }: { soughtId?: number }): ReactNode {
  const { pending, decided } = useApprovals();
  const isCurrent = useIsCurrent();
  const isFound = pending.some(({ id }) => id === soughtId);
  useEffect(() => {
    if (soughtId === undefined || !isFound) return undefined;
    focusCard(soughtId);
    // Once it is answered here, it needs no word on where it went.
    return () => void (location.hash === `#card=${soughtId}` && goTo('inbox', 'replace'));
  }, [soughtId, isFound]);
  const isGone = soughtId !== undefined && !isFound && isCurrent;
  useEffect(() => {
    if (!isGone) return undefined;
    // Above a card that came later, the word would seem to be about that one.
    return useApprovals.subscribe((now, before) => {
      const arrived = now.pending.filter(({ id }) => !before.pending.some((known) => known.id === id));
      if (arrived.length > 0 && !arrived.some(({ id }) => id === soughtId)) goTo('inbox', 'replace');
    });
  }, [isGone, soughtId]);
  return (
    <>
      <Header title="Inbox" detail={pending.length > 0 ? `${pending.length} waiting for you` : 'Up to date'}>
        <NotifyButton />
      </Header>
      <Page>
        {isGone && <p className="rounded-lg bg-ask-wash px-3 py-2">That request no longer waits.</p>}
        <Cards approvals={pending} />
        {pending.length === 0 && isCurrent && <Empty icon={CircleCheck}>Nothing is waiting.</Empty>}
        {pending.length === 0 && !isCurrent && (
          <div className="after-a-moment">
            <Empty icon={WifiOff}>Belay must be running on your computer, and this phone online.</Empty>
          </div>
        )}
        {decided.length > 0 && (
          <section>
            <SectionHeading>Decided</SectionHeading>
            {decided.map((record) => (
              <Row
                key={record.approvalId}
                onSelect={() => record.runId !== NO_RUN && goTo(`run=${record.runId}`)}
                mark={<OutcomeMark outcome={record.outcome} />}
                title={shortSummary(record)}
                time={<Moment at={record.decidedAt} />}
                detail={dotted(OUTCOME_LABELS[record.outcome], describeDecider(record))}
              />
            ))}
          </section>
        )}
      </Page>
    </>
  );
}
