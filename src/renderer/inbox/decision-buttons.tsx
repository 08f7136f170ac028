import { type ReactNode, type RefObject, useRef } from 'react';
import type { Approval, Decision } from '../../shared/approval.ts';
import { decide, useDraft } from '../stores/approvals.ts';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { attempt, complain } from '../ui/toasts.tsx';
import { allowance, denial } from './draft-decision.ts';
import { SETTLE_MS, useSteady } from './use-steady.ts';

export interface Decider {
  /** Goes on the element that holds the buttons. */
  row: RefObject<HTMLDivElement | null>;
  /** Whether a click on a button in the row was meant for it. */
  ready: boolean;
  /** Each is `undefined` while it must not be used. */
  allow?: () => void;
  deny?: () => void;
  /** For a key pressed in the card. It says why when it does nothing. */
  answerByKey(verdict: Decision['verdict']): void;
}

export function useDecider({ id, request, createdAt }: Approval): Decider {
  const row = useRef<HTMLDivElement>(null);
  const draft = useDraft(id);
  const ready = useSteady(row) && !draft.sending;
  const sender = (decision: Decision | undefined): (() => void) | undefined =>
    ready && decision ? () => attempt(decide(id, decision)) : undefined;
  // A key goes to the card that has the focus, wherever that has moved. It is only held back from a card too new to read.
  function answerByKey(verdict: Decision['verdict']): void {
    const decision = verdict === 'allow' ? allowance(request, draft) : denial(draft);
    if (draft.sending) return;
    if (Date.now() - createdAt < SETTLE_MS) complain('Not answered: that card had only just appeared. Press again.');
    else if (decision) attempt(decide(id, decision));
    else complain(request.kind === 'question' ? 'Answer every question first.' : 'The command is empty.');
  }
  return { row, ready, answerByKey, allow: sender(allowance(request, draft)), deny: sender(denial(draft)) };
}

/** Without `onClick` it is inert but not `disabled`, which would throw the focus off it. */
export function DecisionButton(props: ButtonProps): ReactNode {
  return <Button aria-disabled={!props.onClick} {...props} />;
}
