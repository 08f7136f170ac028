import { type ReactNode, useState } from 'react';
import { isResting } from '../../../shared/run-status.ts';
import { STATUS_LABELS } from '../../../shared/transcript/format.ts';
import { showRun } from '../../stores/panes.ts';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { setTexts } from '../comments/drafts.ts';
import type { Note } from '../comments/notes.ts';
import type { ReviewByAgent } from './use-reviews.ts';

interface ReviewerProps {
  runId: number;
  review: ReviewByAgent;
  /** Its findings that are neither sent nor dismissed. */
  open: Note[];
}

function Reviewer({ runId, review, open }: ReviewerProps): ReactNode {
  const { reviewerId, status, by, answer, problem, notes } = review;
  const [asked, setAsked] = useState<boolean>();
  // An answer in which no line is named may still hold a finding, so it must not pass for a clean review.
  const showsAnswer = asked ?? notes.length === 0;
  const found = notes.length === 0 ? 'named no line' : `${open.length} of ${counted(notes.length, 'finding')} open`;
  const chooseAll = (): void =>
    setTexts(
      runId,
      open.map(({ id, finding }) => [id, finding?.text]),
    );
  return (
    <div className="space-y-1 px-1">
      <div className="flex flex-wrap items-center gap-x-1.5">
        <Mark state={status} />
        <span className="font-medium">Review by {by}</span>
        <span className="flex-1 whitespace-nowrap text-muted">{answer === null ? STATUS_LABELS[status] : found}</span>
        {open.length > 0 && (
          <Button look="quiet" onClick={chooseAll}>
            Choose all
          </Button>
        )}
        {answer !== null && (
          <Button look="quiet" aria-expanded={showsAnswer} onClick={() => setAsked(!showsAnswer)}>
            Its answer
          </Button>
        )}
        <Button look="quiet" onClick={() => attempt(showRun(reviewerId))}>
          Show #{reviewerId}
        </Button>
      </div>
      {problem && isResting(status) && <ErrorText>{problem}</ErrorText>}
      {showsAnswer && answer !== null && <Markdown text={answer} />}
    </div>
  );
}

export function Reviewers({
  runId,
  reviews,
  notes,
}: {
  runId: number;
  reviews: ReviewByAgent[];
  notes: Note[];
}): ReactNode {
  return reviews.map((review) => (
    <Reviewer
      key={review.reviewerId}
      runId={runId}
      review={review}
      open={notes.filter(({ finding }) => finding?.reviewerId === review.reviewerId)}
    />
  ));
}
