import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeRule, type Rule } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { Moment, useHasPassed } from '../ui/time.tsx';
import { RuleDialog } from './rule-dialog.tsx';

function describeHits(hits: number): string {
  return `${hits} ${hits === 1 ? 'hit' : 'hits'}`;
}

function RuleRow({ rule }: { rule: Rule }): ReactNode {
  const { id, effect, label, hits, lastHitAt, expiresAt } = rule;
  const [dialog, setDialog] = useState<'edit' | 'revoke'>();
  const expired = useHasPassed(expiresAt);
  const close = (): void => setDialog(undefined);
  const description = (
    <p className={`whitespace-pre-wrap wrap-anywhere ${expired ? 'text-muted' : ''}`}>
      <Revealed text={describeRule(rule)} />
    </p>
  );
  return (
    <li className="flex items-start gap-2 py-2 pr-2 pl-3.5">
      <Mark state={expired ? 'cancelled' : effect === 'allow' ? 'succeeded' : 'blocked'} />
      <div className="min-w-0 flex-1">
        {description}
        <p className="text-xs text-muted wrap-anywhere">
          {dotted(`Rule ${id}`, label, describeHits(hits))}
          {lastHitAt !== null && (
            <>
              , last <Moment at={lastHitAt} />
            </>
          )}
          {expiresAt !== null && (
            <>
              {expired ? ' · expired ' : ' · expires '}
              <Moment at={expiresAt} />
            </>
          )}
        </p>
      </div>
      <div className="flex">
        <IconButton icon={Pencil} label={`Edit rule ${id}`} onClick={() => setDialog('edit')} />
        <IconButton icon={Trash2} isDestructive label={`Revoke rule ${id}`} onClick={() => setDialog('revoke')} />
      </div>
      {dialog === 'edit' && <RuleDialog rule={rule} onClose={close} />}
      {dialog === 'revoke' && (
        <FormDialog
          title={`Revoke rule ${id}?`}
          submitLabel="Revoke"
          isDestructive
          onSubmit={() => call('rules.revoke', { id })}
          onClose={close}
        >
          {description}
        </FormDialog>
      )}
    </li>
  );
}

export function RuleList({ label, rules }: { label: string; rules: Rule[] }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y">
      {rules.map((rule) => (
        <RuleRow key={rule.id} rule={rule} />
      ))}
    </ul>
  );
}
