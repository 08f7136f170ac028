import { Maximize2, MessageSquareText, Pencil } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode } from 'react';
import { APPROVAL_HEADINGS, type Approval } from '../../shared/approval.ts';
import { describeCaller } from '../../shared/caller.ts';
import { projectFolder } from '../../shared/changes.ts';
import { LOCAL_KEYS } from '../../shared/commands.ts';
import { describePlace, onMachine } from '../../shared/target.ts';
import { numbered } from '../../shared/watched.ts';
import { IS_PHONE } from '../host/connection.ts';
import { editDraft, useApprovals, useDraft } from '../stores/approvals.ts';
import { useShortFolder } from '../stores/host.ts';
import { showRun, showWatched } from '../stores/panes.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { dotted } from '../ui/format.ts';
import { Revealed } from '../ui/revealed.tsx';
import { isShortcut, sendOnEnter, shortcutLabel } from '../ui/shortcut.ts';
import { Age } from '../ui/time.tsx';
import { attempt, complain } from '../ui/toasts.tsx';
import { CardPanel, LastingButtons, TrustButton } from './card-extras.tsx';
import { DecisionButton, useDecider } from './decision-buttons.tsx';
import { denyLabel } from './draft-decision.ts';
import { RequestBody } from './request-body.tsx';
import { isLong, openWide, useWideCard } from './wide.ts';

const { allow: ALLOW, deny: DENY } = LOCAL_KEYS;

const ALLOW_LABELS: Partial<Record<Approval['request']['kind'], string>> = {
  question: 'Send answer',
  plan: 'Approve plan',
};

export function focusCard(id: number): void {
  document.getElementById(`approval-${id}`)?.focus();
}

/** Apart from the card, which renders again whenever the list may have moved. */
const Details = memo(function Details({ approval }: { approval: Approval }): ReactNode {
  const { request, runId, watchedId, subAgent, target } = approval;
  const provider = useProviderLabel(approval.provider);
  const cwd = request.kind === 'command' ? request.cwd : approval.cwd;
  const original = projectFolder({ cwd, worktree: approval.worktree });
  const folder = useShortFolder(describePlace({ cwd: original, target })) + (original === cwd ? '' : ' (worktree)');
  const origin = watchedId ? 'in your terminal' : `started by ${describeCaller(approval.starter)}`;
  const agent = `${provider}${subAgent ? `, sub-agent ${subAgent}` : ''}, ${origin}`;
  return (
    <>
      <div className="text-xs text-muted wrap-anywhere">
        <button
          type="button"
          title={watchedId ? 'Show this conversation' : 'Show this run'}
          disabled={IS_PHONE && watchedId !== undefined}
          className="block max-w-full truncate enabled:hover:text-ink enabled:hover:underline"
          onClick={() => (watchedId ? showWatched(watchedId) : attempt(showRun(runId)))}
        >
          <Revealed text={numbered(runId, approval.runTitle)} />
        </button>
        <Revealed text={dotted(agent, folder)} />
      </div>
      <RequestBody approval={approval} />
      {request.note && (
        <p className="text-xs text-ask wrap-anywhere">
          <Revealed text={request.note} />
        </p>
      )}
      {request.reason && (
        <p className="text-xs text-muted wrap-anywhere">
          Reason given: <Revealed text={request.reason} />
        </p>
      )}
    </>
  );
});

export function Card({ approval, wide = false }: { approval: Approval; wide?: boolean }): ReactNode {
  const { id, request } = approval;
  const draft = useDraft(id);
  const { row, ready, allow, deny, answerByKey } = useDecider(approval);
  const manyFiles = request.kind === 'edit' && request.changes.length > 1;
  const action = manyFiles ? `Edit ${request.changes.length} files` : APPROVAL_HEADINGS[request.kind];
  const heading = action + onMachine(approval);

  function onKeyDown(event: KeyboardEvent): void {
    const target = event.target as Element;
    if (isShortcut(event, ALLOW)) answerByKey('allow');
    else if (isShortcut(event, DENY)) answerByKey('deny');
    else if (event.key === 'Enter' && target.matches('[data-own-answer]'))
      sendOnEnter(event, () => answerByKey('allow'));
    else if (/^(Enter| )$/.test(event.key) && target.matches('[aria-disabled="true"]') && !ready && !draft.sending) {
      complain('Not answered: that button had just moved. Press again.');
    }
  }

  return (
    <article
      id={wide ? undefined : `approval-${id}`}
      data-wide={wide || undefined}
      data-first-field={wide || undefined}
      tabIndex={-1}
      aria-label={`${heading}, ${approval.watchedId ? 'in your terminal' : `run ${approval.runId}`}`}
      className="group @container space-y-2 rounded-lg border bg-panel p-3"
      onKeyDown={onKeyDown}
    >
      <div className="mb-0 flex items-center gap-1">
        <h3 className="font-semibold wrap-anywhere">{heading}</h3>
        <span className="min-w-0 flex-1 truncate text-muted">
          · <Age since={approval.createdAt} suffix=" ago" />
        </span>
        {request.kind === 'command' && request.editable && !IS_PHONE && (
          <IconButton
            icon={Pencil}
            label="Edit the command"
            aria-pressed={draft.command !== undefined}
            onClick={() => editDraft(id, { command: draft.command === undefined ? request.command : undefined })}
          />
        )}
        {!IS_PHONE && !approval.watchedId && <TrustButton approval={approval} />}
        <IconButton
          icon={MessageSquareText}
          label="Give a reason for refusing"
          aria-pressed={draft.message !== undefined}
          onClick={() => editDraft(id, { message: draft.message === undefined ? '' : undefined })}
        />
      </div>
      <Details approval={approval} />
      {!wide && !IS_PHONE && isLong(request) && (
        <Button look="quiet" className="text-xs" onClick={() => openWide(id)}>
          <Maximize2 size={12} /> Open wide
        </Button>
      )}
      {draft.message !== undefined && (
        <textarea
          // biome-ignore lint/a11y/noAutofocus: it appears only on the person's own click
          autoFocus
          aria-label="Reason for refusing"
          placeholder="What should the agent do instead?"
          maxLength={10_000}
          className="field block field-sizing-content resize-none"
          value={draft.message}
          onChange={({ target }) => editDraft(id, { message: target.value })}
        />
      )}
      <div
        ref={row}
        className="flex flex-wrap gap-1.5 @max-[17.5rem]:gap-1 @max-[17.5rem]:*:px-1.25 @max-[17.5rem]:*:text-xs"
      >
        {IS_PHONE && request.kind === 'access' ? (
          <p className="flex-2 self-center text-xs text-muted">Wider access is granted only at the computer.</p>
        ) : (
          <DecisionButton look="primary" keys={shortcutLabel(ALLOW)} onClick={allow}>
            {ALLOW_LABELS[request.kind] ?? 'Allow once'}
          </DecisionButton>
        )}
        {!IS_PHONE && <LastingButtons approval={approval} ready={ready} />}
        <DecisionButton className="ml-auto" keys={shortcutLabel(DENY)} onClick={deny}>
          {denyLabel(draft)}
        </DecisionButton>
      </div>
      <CardPanel approval={approval} />
    </article>
  );
}

/** Closes by itself once its request is answered, here or anywhere else. */
export function WideCard(): ReactNode {
  const { id } = useWideCard();
  const approval = useApprovals(({ pending }) => pending.find((each) => each.id === id));
  if (!approval) return null;
  return (
    <Dialog wide open title="Waiting for you" onClose={() => openWide(null)}>
      <Card wide approval={approval} />
    </Dialog>
  );
}
