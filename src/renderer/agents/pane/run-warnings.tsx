import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { unsentWarning } from '../../../shared/message.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { revealHidden } from '../../../shared/text.ts';
import { counted } from '../../ui/format.ts';
import { Strip } from './run-activity.tsx';

/** They are in the output too, but scroll away there. Unsent messages have their own list. */
export function RunWarnings({ run }: { run: RunSummary }): ReactNode {
  const ofMessages = run.messages.map(unsentWarning);
  const warnings = run.warnings.filter((warning) => !ofMessages.includes(warning)).map(revealHidden);
  if (warnings.length === 0) return null;
  return (
    <Strip
      icon={TriangleAlert}
      label="Warnings"
      heading={counted(warnings.length, 'warning')}
      gist={warnings.at(-1)}
      className="text-ask"
    >
      <ul className="space-y-1">
        {warnings.map((warning) => (
          <li key={warning} className="whitespace-pre-wrap wrap-anywhere">
            {warning}
          </li>
        ))}
      </ul>
    </Strip>
  );
}
