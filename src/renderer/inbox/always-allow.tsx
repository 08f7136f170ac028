import type { ReactNode } from 'react';
import type { Approval } from '../../shared/approval.ts';
import { projectFolder } from '../../shared/changes.ts';
import { describeMatch, describeOffer, type RuleMatch, type RuleScope } from '../../shared/rule.ts';
import { describePlace } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { PREFIX_RISK } from '../rules/match-fields.tsx';
import { EXPIRIES, expiryTime } from '../rules/rule-form.ts';
import { editDraft, type RuleChoice, useDraft } from '../stores/approvals.ts';
import { useShortFolder } from '../stores/host.ts';
import { Choice, Select } from '../ui/field.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { Risk } from '../ui/text.tsx';
import { ConfirmPanel } from './confirm-panel.tsx';
import { projectScope } from './offers.ts';

const NARROWEST: RuleChoice = { offer: 0, scope: 'project', expiry: '' };

function Covered({ match, isWhole }: { match: RuleMatch; isWhole: boolean }): ReactNode {
  const folder = useShortFolder(match.kind === 'edits' ? match.folder : '');
  if (match.kind === 'exact' && isWhole) return 'Exactly this command';
  return (
    <span className="block first-letter:uppercase">
      <Revealed text={describeMatch(match.kind === 'edits' ? { ...match, folder } : match)} />
    </span>
  );
}

export function AlwaysAllow({ approval }: { approval: Approval }): ReactNode {
  const { id, runId, target } = approval;
  const cwd = projectFolder(approval);
  const { offers = [], rule: choice = NARROWEST } = useDraft(id);
  const project = useShortFolder(describePlace({ cwd, target }));
  const choose = (change: Partial<RuleChoice>): void => editDraft(id, { rule: { ...choice, ...change } });
  const offer = offers[choice.offer];
  if (!offer) return null;

  const scopes: Record<RuleScope['kind'], [RuleScope, string, string?]> = {
    run: [{ kind: 'run', runId }, 'In this run'],
    project: [projectScope(approval), 'In this project', project],
    everywhere: [{ kind: 'everywhere' }, 'Everywhere', target && 'also on this computer'],
  };
  const choices = Object.values(scopes).filter(([{ kind }]) => kind !== 'run' || !approval.watchedId);
  const confirm = (): Promise<unknown> =>
    call('rules.allowAlways', {
      approvalId: id,
      offer,
      scope: scopes[choice.scope][0],
      expiresAt: expiryTime(choice.expiry),
    });

  return (
    <ConfirmPanel approvalId={id} label="Save and allow" confirm={confirm}>
      <fieldset className="min-w-0">
        <legend className="text-xs font-medium text-muted">What</legend>
        {offers.map((each, index) => (
          <Choice
            key={describeOffer(each)}
            type="radio"
            name={`${id} offer`}
            checked={each === offer}
            onChange={() => choose({ offer: index })}
          >
            {each.map((match) => (
              <Covered key={describeMatch(match)} match={match} isWhole={index === 0} />
            ))}
          </Choice>
        ))}
        {offer.some((match) => match.kind === 'prefix' && !match.readOnly) && <Risk>{PREFIX_RISK}</Risk>}
      </fieldset>
      <fieldset className="min-w-0">
        <legend className="text-xs font-medium text-muted">Where</legend>
        {choices.map(([{ kind }, label, hint]) => (
          <Choice
            key={kind}
            type="radio"
            name={`${id} scope`}
            checked={kind === choice.scope}
            hint={hint && <Revealed text={hint} />}
            onChange={() => choose({ scope: kind })}
          >
            {label}
          </Choice>
        ))}
      </fieldset>
      <Select label="Expires" value={choice.expiry} options={EXPIRIES} onChange={(expiry) => choose({ expiry })} />
    </ConfirmPanel>
  );
}
