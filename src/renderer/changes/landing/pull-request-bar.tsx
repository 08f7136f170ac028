import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import type { PullCheckState, PullRequest, PullRequestDetails } from '../../../shared/landing.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { Button } from '../../ui/button.tsx';
import { counted, dotted } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { announce, attempt } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';

const STATES: PullCheckState[] = ['failed', 'pending', 'passed', 'skipped'];
const openLink = (url: string): void => attempt(call('desktop.openLink', { url }));

function describeChecks({ checkList }: PullRequestDetails): string {
  const counts = STATES.flatMap((state) => {
    const { length } = checkList.filter((check) => check.state === state);
    return length > 0 ? `${length} ${state}` : [];
  });
  return counts.length > 0 ? `checks: ${counts.join(', ')}` : 'no checks';
}

/** All that it shows of checks and comments is text from outside, and so plain text. */
export function PullRequestBar(props: { id: number; pullRequest: PullRequest; onArchive?(): void }): ReactNode {
  const { id, pullRequest, onArchive } = props;
  const { number, url, state } = pullRequest;
  const fetched = useFetched({ id }, (ref) => call('landing.pullRequest', ref), {
    version: pullRequest,
    onReturn: true,
  });
  const { busy, error, run } = useAction();
  const details = state === 'open' ? fetched.value : undefined;
  const failed = details?.checkList.filter((check) => check.state === 'failed') ?? [];
  const comments = details?.comments ?? [];
  const problem = error ?? (state === 'open' && fetched.error);
  function sendButton(label: string, items: { id: string }[], name?: string): ReactNode {
    const send = (): Promise<void> =>
      call('landing.sendFeedback', { id, items: items.map((item) => item.id) }).then(() =>
        announce(`Sent to run ${id}, marked as text from outside.`),
      );
    return (
      <Button look={name ? 'quiet' : 'plain'} aria-label={name} disabled={busy} onClick={() => run(send)}>
        {label}
      </Button>
    );
  }
  return (
    <section aria-label="Pull request" className="space-y-1.5 rounded-lg border bg-panel px-2.5 py-2">
      <div className="flex flex-wrap items-center gap-2">
        <GitPullRequest size={14} className="shrink-0 text-muted" />
        <button type="button" className="underline" title={url} onClick={() => openLink(url)}>
          Pull request #{number}
        </button>
        <span className="min-w-40 flex-1 text-muted">
          {dotted(
            state,
            details && describeChecks(details),
            comments.length > 0 && counted(comments.length, 'comment'),
            details?.hasConflicts && 'conflicts with its base',
            details?.isPartial && 'there is more on its page',
          )}
        </span>
        {failed.length + comments.length > 1 &&
          sendButton('Send all to the agent', [...failed, ...comments].slice(0, 200))}
        {state === 'merged' ? (
          <Button look="primary" disabled={!onArchive} onClick={onArchive}>
            Archive the worktree
          </Button>
        ) : (
          <Button look="quiet" onClick={fetched.reload}>
            Refresh
          </Button>
        )}
      </div>
      {problem && <ErrorText>{problem}</ErrorText>}
      {failed.length + comments.length > 0 && (
        <ul className="max-h-40 space-y-1 overflow-y-auto border-t pt-1.5">
          {failed.map((check) => (
            <li key={check.id} className="flex items-start gap-1.5">
              <Mark state="failed" />
              <p className="min-w-0 flex-1 truncate">
                <Revealed text={check.name} />{' '}
                <span className="text-muted">
                  <Revealed text={check.summary} />
                </span>
              </p>
              {check.url && (
                <Button look="quiet" title={check.url} onClick={() => openLink(check.url ?? '')}>
                  Details
                </Button>
              )}
              {sendButton('Send to the agent', [check], `Send to the agent: ${check.name}`)}
            </li>
          ))}
          {comments.map((comment) => (
            <li key={comment.id} className="flex items-start gap-1.5">
              <p className="min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">
                <span className="text-muted">
                  <Revealed text={dotted(comment.author, comment.place)} />
                </span>{' '}
                <Revealed text={comment.text.replaceAll('\r\n', '\n')} />
              </p>
              {sendButton('Send to the agent', [comment], `Send to the agent: the comment of ${comment.author}`)}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
