import { flushSync } from 'react-dom';
import { focusedCardId, focusNextCard } from '../../inbox/waiting-list.tsx';
import { useApprovals } from '../../stores/approvals.ts';
import { unfold } from '../../stores/columns.ts';
import { showScreen } from '../../stores/navigation.ts';
import { showRun, showWatched } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { useWatched } from '../../stores/watched.ts';
import { announce, attempt } from '../../ui/toasts.tsx';
import { familiesOf, listingOf, membersOf } from '../list/run-tree.ts';
import { endedDuring, needOf, wentWrong } from './need.ts';
import { dismissAbsence, useAbsence } from './presence.ts';

interface Stop {
  key: string;
  show(): void;
}

/** What the person has gone past in this round. It is offered again when nothing else is left. */
const passed = new Set<string>();

/** Failures that the news of an absence named, and that are not unread because their callers saw them. */
const missed = new Set<number>();

function takeOverAbsence(): void {
  const { absence } = useAbsence.getState();
  const ended = absence ? endedDuring(useRuns.getState().byId.values(), absence) : [];
  for (const run of ended) if (wentWrong(run) && !needOf(run)) missed.add(run.id);
  dismissAbsence();
}

function missedStops(): Stop[] {
  const { byId } = useRuns.getState();
  return [...missed]
    .flatMap((id) => byId.get(id) ?? [])
    .filter((run) => wentWrong(run) && !run.archived)
    .map(({ id }) => ({
      key: `missed ${id}`,
      show() {
        missed.delete(id);
        attempt(showRun(id));
      },
    }));
}

function showNextCard(): void {
  if (focusNextCard()) return;
  flushSync(() => showScreen('agents'));
  unfold('inbox');
  focusNextCard();
}

/** All but the cards, in the order of the list. */
function stopsAfterCards(): Stop[] {
  const { pending } = useApprovals.getState();
  const atTerminal = useWatched
    .getState()
    .list.filter(({ id, status }) => status === 'waiting' && !pending.some(({ watchedId }) => watchedId === id))
    .map(({ id }) => ({ key: `watched ${id}`, show: () => showWatched(id) }));
  const { waiting, unread, ready } = listingOf(familiesOf(useRuns.getState().byId.values()));
  const runs = [...waiting, ...unread, ...ready]
    .flatMap(membersOf)
    .filter((run) => run.status !== 'waiting' && needOf(run))
    .map(({ id, endedAt }) => ({ key: `run ${id} ${endedAt}`, show: () => attempt(showRun(id)) }));
  return [...atTerminal, ...missedStops(), ...runs];
}

/** Cards come first, then unread runs, then those that are ready to land. */
export function showNextNeed(): void {
  takeOverAbsence();
  const cards = useApprovals.getState().pending.map(({ id }) => id);
  const focused = focusedCardId();
  const hasCardAhead = focused === undefined ? cards.some((id) => !passed.has(`card ${id}`)) : focused !== cards.at(-1);
  if (!hasCardAhead) {
    for (const id of cards) passed.add(`card ${id}`);
    const stops = stopsAfterCards();
    let next = stops.find(({ key }) => !passed.has(key));
    if (!next) passed.clear();
    if (cards.length === 0) next ??= stops[0];
    if (next) {
      passed.add(next.key);
      next.show();
      return;
    }
  }
  if (cards.length > 0) showNextCard();
  else announce('Nothing needs you.');
}
