import { ChevronLeft, ChevronRight, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApprovalOutcome, DecisionRecord } from '../../shared/approval.ts';
import { deciderWords } from '../../shared/caller.ts';
import { onMachine } from '../../shared/target.ts';
import { NO_RUN } from '../../shared/watched.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { OUTCOME_LABELS, OutcomeMark, shortSummary } from '../inbox/outcome.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { showRun } from '../stores/panes.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { Field, Select } from '../ui/field.tsx';
import { useKept } from '../ui/kept.ts';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { Moment } from '../ui/time.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { exportLog, type LogFilter } from './log-export.ts';

const PAGE = 100;
const OUTCOMES = [
  { value: '', label: 'Any' },
  ...Object.entries(OUTCOME_LABELS).map(([value, label]) => ({ value, label })),
];

function LogRow({ record }: { record: DecisionRecord }): ReactNode {
  const provider = useProviderLabel(record.provider) + onMachine(record);
  return (
    <tr className="border-t align-top *:px-1.5 *:py-2">
      <td>
        <span className="flex gap-1.5">
          <OutcomeMark outcome={record.outcome} />
          {OUTCOME_LABELS[record.outcome]}
        </span>
      </td>
      <td className="w-full wrap-anywhere">
        <p className="font-mono text-[12px] whitespace-pre-wrap">
          <Revealed text={shortSummary(record)} />
        </p>
        <p className="text-xs text-muted">
          <Revealed text={deciderWords(record) ? `${record.by}: “${record.message}”` : record.by} />
        </p>
      </td>
      <td className="whitespace-nowrap text-muted">
        {record.runId === NO_RUN ? (
          `${provider}, in your terminal`
        ) : (
          <button
            type="button"
            className="hover:text-ink hover:underline"
            onClick={() => attempt(showRun(record.runId))}
          >
            #{record.runId} {provider}
          </button>
        )}
      </td>
      <td className="whitespace-nowrap text-muted">
        <Moment at={record.decidedAt} />
      </td>
    </tr>
  );
}

export function DecisionLog(): ReactNode {
  const [{ filter, offset }, setQuery] = useKept<{ filter: LogFilter; offset: number }>('decision log', {
    filter: {},
    offset: 0,
  });
  const latest = useApprovals(({ decided }) => decided[0]?.approvalId);
  const narrow = (change: LogFilter): void => setQuery({ filter: { ...filter, ...change }, offset: 0 });

  const { value: records, error } = useFetched(
    { ...filter, offset, limit: PAGE + 1 },
    (page) => call('approvals.log', page),
    { version: latest },
  );

  async function save(): Promise<void> {
    const path = await exportLog(filter);
    if (path) announce(`Saved to ${path}`);
  }

  return (
    <section aria-label="Decision log">
      <div className="grid grid-cols-[3fr_1fr_7.5rem_auto] items-end gap-2 px-1.5 pt-1 pb-3">
        <Field label="Text">
          {(id) => (
            <input
              id={id}
              className="field"
              value={filter.text ?? ''}
              onChange={({ target }) => narrow({ text: target.value || undefined })}
            />
          )}
        </Field>
        <Field label="Run">
          {(id) => (
            <input
              id={id}
              className="field"
              placeholder="#"
              value={filter.runId ?? ''}
              onChange={({ target }) => narrow({ runId: Number(/\d{1,12}/.exec(target.value)?.[0]) || undefined })}
            />
          )}
        </Field>
        <Select
          label="Outcome"
          value={filter.outcome ?? ''}
          options={OUTCOMES}
          onChange={(value) => narrow({ outcome: (value || undefined) as ApprovalOutcome | undefined })}
        />
        <Button className="h-8.25" disabled={!records?.length} onClick={() => attempt(save())}>
          <Download size={14} /> Export JSONL
        </Button>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
      {records?.length === 0 ? (
        <p className="py-10 text-center text-muted">
          {Object.values(filter).some(Boolean) ? 'No decision matches.' : 'Every decision will be recorded here.'}
        </p>
      ) : (
        <table className="w-full">
          <thead>
            <tr className="text-left text-xs text-muted *:px-1.5 *:pb-1 *:font-medium">
              <th>Outcome</th>
              <th>Request, and who decided</th>
              <th>Run</th>
              <th>When</th>
            </tr>
          </thead>
          <tbody>
            {records?.slice(0, PAGE).map((record) => (
              <LogRow key={record.approvalId} record={record} />
            ))}
          </tbody>
        </table>
      )}
      <div className="mt-2 flex justify-center gap-2">
        {offset > 0 && (
          <Button onClick={() => setQuery({ filter, offset: offset - PAGE })}>
            <ChevronLeft size={14} /> Newer
          </Button>
        )}
        {records && records.length > PAGE && (
          <Button onClick={() => setQuery({ filter, offset: offset + PAGE })}>
            Older <ChevronRight size={14} />
          </Button>
        )}
      </div>
    </section>
  );
}
