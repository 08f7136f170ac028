import { type ReactNode, type RefObject, useRef } from 'react';
import type { Approval, Decision } from '../../shared/approval.ts';
import { decide, useDraft } from '../stores/approvals.ts';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { allowance, denial } from './draft-decision.ts';
import { useSteady } from './use-steady.ts';

export interface Decider {
  /** Goes on the element that holds the buttons. */
  row: RefObject<HTMLDivElement | null>;
  /** Whether a click on a button in the row was meant for it. */
  ready: boolean;
  /** Each is `undefined` while it must not be used. */
  allow?: () => void;
  deny?: () => void;
}

export function useDecider({ id, request }: Approval): Decider {
  const row = useRef<HTMLDivElement>(null);
  const draft = useDraft(id);
  const ready = useSteady(row) && !draft.sending;
  const sender = (decision: Decision | undefined): (() => void) | undefined =>
    ready && decision ? () => attempt(decide(id, decision)) : undefined;
  return { row, ready, allow: sender(allowance(request, draft)), deny: sender(denial(draft)) };
}

/** Without `onClick` it is inert but not `disabled`, which would throw the focus off it. */
export function DecisionButton(props: ButtonProps): ReactNode {
  return <Button aria-disabled={!props.onClick} {...props} />;
}
