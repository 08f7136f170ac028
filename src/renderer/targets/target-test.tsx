import { type ReactNode, useState } from 'react';
import type { TargetReport } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { describeStatus } from '../stores/provider-statuses.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';

function describeReport(report: TargetReport): string {
  if (report.problem !== null) return report.problem;
  const found = report.providers.filter(({ installed }) => installed);
  const states = found.map((status) => `${status.label}: ${describeStatus(status)}`);
  return `Connected to ${report.name}. ${dotted(...states) || 'No agent CLI was found there.'}`;
}

/** Connects to a target, or to each of a pool, and tells what it found. */
export function TargetTest({ name }: { name: string }): ReactNode {
  const [reports, setReports] = useState<TargetReport[]>([]);
  const { busy, error, run } = useAction();
  function test(): void {
    if (busy) return;
    setReports([]);
    run(async () => setReports(await call('targets.test', { name })));
  }
  return (
    <div className="flex items-start gap-2.5 pt-1">
      <Button aria-label={`Test ${name}`} busy={busy} className="text-ink" onClick={test}>
        Test
      </Button>
      <div role="status" className="min-w-0 space-y-1 pt-1.25">
        {busy && <p>Connecting…</p>}
        {error && <ErrorText>{error}</ErrorText>}
        {reports.map((report) => (
          <p key={report.name} className={`flex gap-1.5 ${report.problem === null ? 'text-ink' : 'text-bad'}`}>
            <Mark state={report.problem === null ? 'succeeded' : 'failed'} />
            {describeReport(report)}
          </p>
        ))}
      </div>
    </div>
  );
}
