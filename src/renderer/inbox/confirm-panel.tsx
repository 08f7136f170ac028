import { type ReactNode, useEffect, useRef } from 'react';
import { editDraft, useDraft } from '../stores/approvals.ts';
import { attempt } from '../ui/toasts.tsx';
import { DecisionButton } from './decision-buttons.tsx';
import { useSteady } from './use-steady.ts';

interface ConfirmPanelProps {
  approvalId: number;
  label: string;
  confirm(): Promise<unknown>;
  children: ReactNode;
}

/** The part of a card for a choice that outlasts the request. Its button is guarded as the card's own are. */
export function ConfirmPanel({ approvalId, label, confirm, children }: ConfirmPanelProps): ReactNode {
  const row = useRef<HTMLDivElement>(null);
  const { sending } = useDraft(approvalId);
  const ready = useSteady(row) && !sending;

  useEffect(() => void row.current?.scrollIntoView({ block: 'nearest' }), []);

  async function send(): Promise<void> {
    editDraft(approvalId, { sending: true });
    try {
      await confirm();
      editDraft(approvalId, { panel: undefined });
    } finally {
      editDraft(approvalId, { sending: false });
    }
  }

  return (
    <div className="space-y-2 border-t pt-2">
      {children}
      <div ref={row} className="scroll-mb-5">
        <DecisionButton look="primary" onClick={ready ? () => attempt(send()) : undefined}>
          {label}
        </DecisionButton>
      </div>
    </div>
  );
}
