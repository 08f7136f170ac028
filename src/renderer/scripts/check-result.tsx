import { CircleCheck, CircleDashed, CircleSlash, CircleX, type LucideIcon } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { nameFiles } from '../../shared/changes.ts';
import { CHECK_LABELS, type CheckStatus } from '../../shared/check.ts';
import type { RunSummary } from '../../shared/run.ts';
import { revealHidden } from '../../shared/text.ts';
import { call } from '../host/connection.ts';
import { dotted } from '../ui/format.ts';

const LOOK_AGAIN_MS = 15_000;
const LOOKS: Record<CheckStatus, [LucideIcon, string]> = {
  passed: [CircleCheck, 'text-good'],
  failed: [CircleX, 'text-bad'],
  stale: [CircleDashed, 'text-ask'],
  skipped: [CircleSlash, 'text-ask'],
};

/** A few words for a list. */
export function summarizeCheck({ check }: RunSummary): string | undefined {
  return check && CHECK_LABELS[check.status] + (check.changedTests.length > 0 ? ', tests changed' : '');
}

/**
 * The host holds a result against the files whenever the run is read, so a view that shows one reads it now and then.
 * A view that follows the files gives their version, and the run is read as soon as that changes.
 */
export function useFreshCheck({ id, check, target, closed }: RunSummary, filesVersion?: string | null): void {
  const canGoStale = Boolean(check?.version) && !target && (!closed || Boolean(filesVersion));
  useEffect(() => {
    if (canGoStale && filesVersion) call('runs.get', { id }).catch(() => {});
  }, [id, canGoStale, filesVersion]);
  useEffect(() => {
    if (!canGoStale) return undefined;
    const look = (): void => void (document.hasFocus() && call('runs.get', { id }).catch(() => {}));
    const timer = setInterval(look, LOOK_AGAIN_MS);
    addEventListener('focus', look);
    return () => {
      clearInterval(timer);
      removeEventListener('focus', look);
    };
  }, [id, canGoStale]);
}

export function CheckResult({ run: { check } }: { run: RunSummary }): ReactNode {
  if (!check) return null;
  const { status, command, exitCode, attempts, output, changedTests } = check;
  const [Icon, colour] = LOOKS[status];
  const detail = dotted(
    revealHidden(command),
    status === 'stale' && 'the files have changed since',
    status === 'failed' && (exitCode === null ? 'did not finish' : `exit code ${exitCode}`),
    attempts > 1 && `attempt ${attempts}`,
  );
  return (
    <details className="mx-2 mb-1.5 shrink-0 text-xs" aria-label="Check">
      <summary className="flex cursor-pointer items-center gap-1.5 rounded-md px-1.5">
        <Icon size={13} className={`shrink-0 ${colour}`} />
        <span className={`shrink-0 font-medium ${colour}`}>{CHECK_LABELS[status]}</span>
        <span className="truncate text-muted">{detail}</span>
        {changedTests.length > 0 && <span className="shrink-0 text-ask">tests changed</span>}
      </summary>
      {changedTests.length > 0 && (
        <p className="mt-1 px-1.5 text-ask wrap-anywhere">The agent changed {revealHidden(nameFiles(changedTests))}.</p>
      )}
      {/* Reversed, so that it opens at the end, where a failure is. */}
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        className="mt-1 flex max-h-40 flex-col-reverse overflow-auto rounded-md border bg-well p-2 font-mono select-text"
      >
        {output || 'It printed nothing.'}
      </pre>
    </details>
  );
}
