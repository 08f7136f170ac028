import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { unsentWarning } from '../../../shared/message.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { revealHidden } from '../../../shared/text.ts';

/** They are in the output too, but scroll away there. Unsent messages have their own list. */
export function RunWarnings({ run }: { run: RunSummary }): ReactNode {
  const ofMessages = run.messages.map(unsentWarning);
  const warnings = run.warnings.filter((warning) => !ofMessages.includes(warning)).map(revealHidden);
  if (warnings.length === 0) return null;
  return (
    <details className="group mx-2 mb-2 shrink-0 text-xs text-ask" aria-label="Warnings">
      <summary className="flex cursor-pointer items-center gap-1.5 rounded-md px-0.5">
        <TriangleAlert size={12} className="shrink-0" />
        <span className="shrink-0 font-medium">
          {warnings.length === 1 ? '1 warning' : `${warnings.length} warnings`}
        </span>
        <span className="truncate group-open:hidden">{warnings.at(-1)}</span>
      </summary>
      <ul className="mt-1 max-h-24 space-y-1 overflow-y-auto pl-5 select-text">
        {warnings.map((warning) => (
          <li key={warning} className="whitespace-pre-wrap wrap-anywhere">
            {warning}
          </li>
        ))}
      </ul>
    </details>
  );
}
