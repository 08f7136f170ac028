import type { ReactNode } from 'react';
import { APPROVAL_HEADINGS, type Approval } from '../../../shared/approval.ts';
import { oneLine, revealHidden } from '../../../shared/text.ts';
import { relativePath } from '../../../shared/transcript/format.ts';
import { AlwaysButton } from '../../inbox/always-button.tsx';
import { focusCard } from '../../inbox/card.tsx';
import { DecisionButton, useDecider } from '../../inbox/decision-buttons.tsx';
import { denyLabel } from '../../inbox/draft-decision.ts';
import { isLong, openWide } from '../../inbox/wide.ts';
import { useDraft } from '../../stores/approvals.ts';
import { unfold } from '../../stores/columns.ts';
import { Button } from '../../ui/button.tsx';

/** The request in full, if it is plain enough to be judged from the pane. Anything else needs its card. */
function shortQuestion({ request, cwd }: Approval): ReactNode {
  if (request.kind === 'edit' && request.changes.length === 1) {
    const [change] = request.changes;
    if (!change || change.movedTo) return undefined;
    return `${change.kind === 'delete' ? 'Delete' : 'Edit'} ${revealHidden(relativePath(change.path, cwd))}?`;
  }
  if (request.kind === 'host') return `Let a command connect to ${revealHidden(request.host)}?`;
  if (request.kind !== 'command' || revealHidden(oneLine(request.command, 120)) !== request.command) return undefined;
  return (
    <>
      Run <code className="text-[12px] text-ink">{request.command}</code>
      {request.outsideSandbox && ' outside the sandbox'}?
    </>
  );
}

export function ApprovalBar({ approval }: { approval: Approval }): ReactNode {
  const { row, ready, allow, deny } = useDecider(approval);
  const draft = useDraft(approval.id);
  const edited = draft.command !== undefined;
  const question = edited ? undefined : shortQuestion(approval);
  function review(): void {
    unfold('inbox');
    (isLong(approval.request) ? openWide : focusCard)(approval.id);
  }
  return (
    <div className="mb-2 flex flex-wrap items-center justify-end gap-2 bg-ask-wash py-2 pr-2 pl-2.5">
      <p className="min-w-0 flex-1 basis-40 text-ask wrap-anywhere">
        {question ?? APPROVAL_HEADINGS[approval.request.kind]}
      </p>
      <div ref={row} data-answers className="flex max-w-full gap-1.5">
        {question ? (
          <>
            <DecisionButton look="primary" onClick={allow}>
              Allow once
            </DecisionButton>
            <AlwaysButton approval={approval} ready={ready} />
            <DecisionButton onClick={deny}>{denyLabel(draft)}</DecisionButton>
          </>
        ) : (
          <Button onClick={review}>Review</Button>
        )}
      </div>
    </div>
  );
}
