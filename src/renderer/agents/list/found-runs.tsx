import { type ReactNode, useState } from 'react';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { rememberRuns, useRuns } from '../../stores/runs.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorText, SectionHeading } from '../../ui/text.tsx';
import { RowFrame } from './row-frame.tsx';
import { RunRows } from './run-rows.tsx';

const PAGE = 50;
/** Beyond this, another word finds a run sooner than scrolling does. */
const MOST = 500;

/** Asks the host, which also has the runs that the window has not loaded. */
export function FoundRuns({ text, onlyArchived }: { text: string; onlyArchived: boolean }): ReactNode {
  const byId = useRuns((state) => state.byId);
  const [limit, setLimit] = useState(PAGE);
  const words = text.split(/\s+/).filter(Boolean).slice(0, 20);
  const { value: ids, error } = useFetched({ words, archived: onlyArchived || undefined, limit }, async (query) => {
    const runs = await call('runs.find', query);
    rememberRuns(runs);
    return runs.map(({ id }) => id);
  });
  const runs = (ids ?? []).flatMap((id) => byId.get(id) ?? []).filter(({ archived }) => archived || !onlyArchived);
  return (
    <>
      <SectionHeading className="pt-1.5">{onlyArchived ? 'Archived' : 'Found'}</SectionHeading>
      {error && <ErrorText>{error}</ErrorText>}
      <ul>
        <RunRows nodes={runs.map((run) => ({ run, children: [] }))} namesProject Frame={RowFrame} />
      </ul>
      {ids && runs.length === 0 && (
        <p className="px-1.5 text-xs text-muted">
          {words.length > 0 ? 'No run has that title, number or project. History searches what was said.' : 'None.'}
        </p>
      )}
      {ids?.length === limit && limit < MOST && (
        <Button look="quiet" data-row className="w-full text-xs" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </Button>
      )}
    </>
  );
}
