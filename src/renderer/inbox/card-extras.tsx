import { ChevronDown, ShieldPlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Access, describeAccess } from '../../shared/access.ts';
import type { Approval } from '../../shared/approval.ts';
import { revealHidden } from '../../shared/text.ts';
import { TrustNotice, trustFolder, useTrusted } from '../access/trust.tsx';
import { call } from '../host/connection.ts';
import { type Draft, editDraft, useDraft } from '../stores/approvals.ts';
import { AGREED, changeSetting } from '../stores/settings.ts';
import { IconButton } from '../ui/button.tsx';
import { ceilingRisk } from '../ui/risks.ts';
import { Risk } from '../ui/text.tsx';
import { AlwaysAllow } from './always-allow.tsx';
import { AlwaysButton } from './always-button.tsx';
import { ConfirmPanel } from './confirm-panel.tsx';
import { DecisionButton } from './decision-buttons.tsx';
import { PlanLevel } from './plan-level.tsx';

function toggle(id: number, draft: Draft, panel: Draft['panel']): void {
  editDraft(id, { panel: draft.panel === panel ? undefined : panel });
}

function canMakeRule({ offers = [], command }: Draft): boolean {
  return offers.length > 0 && command === undefined;
}

/** The buttons for a choice that outlasts the request: a rule, a higher limit, or the level for a plan. */
export function LastingButtons({ approval, ready }: { approval: Approval; ready: boolean }): ReactNode {
  const { id, request } = approval;
  const draft = useDraft(id);
  const opener = {
    'aria-expanded': draft.panel === 'always',
    onClick: ready ? () => toggle(id, draft, 'always') : undefined,
  };
  if (request.kind === 'plan')
    return !approval.watchedId && <DecisionButton {...opener}>Choose a level…</DecisionButton>;
  if (request.kind === 'access') return <DecisionButton {...opener}>Raise limit…</DecisionButton>;
  return (
    <div className="order-last flex w-full gap-[inherit] empty:hidden">
      <AlwaysButton approval={approval} ready={ready} />
      {canMakeRule(draft) && (
        <DecisionButton aria-label="Choose a rule…" title="Choose what to allow, where and for how long" {...opener}>
          <ChevronDown size={14} />
        </DecisionButton>
      )}
    </div>
  );
}

export function TrustButton({ approval }: { approval: Approval }): ReactNode {
  const { id } = approval;
  const draft = useDraft(id);
  const open = draft.panel === 'trust';
  if (useTrusted(approval) && !open) return null;
  return (
    <IconButton
      icon={ShieldPlus}
      label="Trust this folder…"
      aria-pressed={open}
      onClick={() => toggle(id, draft, 'trust')}
    />
  );
}

function RaiseCeiling({ approval: { id, startedBy }, access }: { approval: Approval; access: Access }): ReactNode {
  const client = revealHidden(startedBy);
  const risk = ceilingRisk(access, client);
  async function raise(): Promise<void> {
    // Just what was asked: a level that also covered the old limit could be wider than either.
    await changeSetting('clientCeilings', (ceilings) => ({ ...ceilings, [startedBy]: access }), AGREED);
    await call('approvals.decide', { id, decision: { verdict: 'allow' } });
  }
  return (
    <ConfirmPanel approvalId={id} label="Raise limit and allow" confirm={raise}>
      <p className="wrap-anywhere">
        Make “{describeAccess(access)}” the limit for {client} from now on?
      </p>
      {risk && <Risk>{risk}</Risk>}
      <p className="text-xs text-muted">It holds for any program that gives this name. You can lower it in Settings.</p>
    </ConfirmPanel>
  );
}

/** What one of the buttons above has opened. */
export function CardPanel({ approval }: { approval: Approval }): ReactNode {
  const { id, request } = approval;
  const draft = useDraft(id);
  if (draft.panel === undefined) return null;
  if (draft.panel === 'trust') {
    return (
      <ConfirmPanel approvalId={id} label="Trust folder" confirm={() => trustFolder(approval)}>
        <TrustNotice place={approval} />
      </ConfirmPanel>
    );
  }
  if (request.kind === 'plan') return <PlanLevel approval={approval} />;
  if (request.kind === 'access') return <RaiseCeiling approval={approval} access={request.access} />;
  return canMakeRule(draft) && <AlwaysAllow approval={approval} />;
}
