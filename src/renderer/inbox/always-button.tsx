import type { ReactNode } from 'react';
import type { Approval } from '../../shared/approval.ts';
import { describeOffer } from '../../shared/rule.ts';
import { revealHidden } from '../../shared/text.ts';
import { attempt } from '../ui/toasts.tsx';
import { DecisionButton } from './decision-buttons.tsx';
import { allowInProject, shortName, useOffers } from './offers.ts';

/** Takes the widest offer for the card's project, in one click. */
export function AlwaysButton({ approval, ready }: { approval: Approval; ready: boolean }): ReactNode {
  const offer = useOffers(approval).at(-1);
  if (!offer) return null;
  const leaves = offer.some((match) => 'mayLeave' in match && match.mayLeave);
  return (
    <DecisionButton
      className="min-w-0 shrink!"
      title={revealHidden(`Allow ${describeOffer(offer)} in this project`)}
      onClick={ready ? () => attempt(allowInProject(approval, offer)) : undefined}
    >
      <span className="truncate">
        Always allow {revealHidden(shortName(offer))}
        {leaves && ' to leave'}
      </span>
    </DecisionButton>
  );
}
