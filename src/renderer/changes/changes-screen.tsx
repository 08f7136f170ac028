import { Columns2, FileDiff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { projectTop } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting, shownStatus } from '../../shared/run-status.ts';
import { summarizeCheck } from '../scripts/check-result.tsx';
import { useProviderLabel } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { dotted, folderName } from '../ui/format.ts';
import { Introduction } from '../ui/introduction.tsx';
import { useKeptScroll } from '../ui/kept.ts';
import { Mark } from '../ui/mark.tsx';
import { SectionHeading } from '../ui/text.tsx';
import { Comparison } from './compare/comparison.tsx';
import { RunChanges } from './run-changes.tsx';
import { type Reviewed, showChanges, useReviewed } from './store.ts';
import { describeChanges, needsReview } from './wording.ts';

/** A run, or the runs of one comparison. */
type Entry = [subject: Reviewed, runs: RunSummary[]];

function Row(props: { subject: Reviewed; mark: ReactNode; title: string; detail: string }): ReactNode {
  const { subject, mark, title, detail } = props;
  const current = useReviewed(({ shown }) => shown === subject);
  return (
    <button
      type="button"
      aria-current={current}
      title={`${title}\n${detail}`}
      className={`grid w-full grid-cols-[auto_1fr] gap-x-1.5 rounded-md p-1.5 text-left ${current ? 'bg-raised' : 'hover:bg-raised/50'}`}
      onClick={() => showChanges(subject)}
    >
      {mark}
      <span className="truncate">{title}</span>
      <span className="col-start-2 line-clamp-2 text-xs text-muted">{detail}</span>
    </button>
  );
}

function RunRow({ run }: { run: RunSummary }): ReactNode {
  const provider = useProviderLabel(run.provider);
  const detail = dotted(
    `#${run.id}`,
    describeChanges(run),
    summarizeCheck(run),
    !run.comparison && folderName(projectTop(run)),
  );
  return (
    <li>
      <Row
        subject={run.id}
        mark={<Mark state={shownStatus(run)} />}
        title={run.comparison ? provider : run.title}
        detail={detail}
      />
    </li>
  );
}

function Entries({ heading, entries }: { heading: string; entries: Entry[] }): ReactNode {
  const rows = entries.map(([subject, runs]) => {
    const own = runs.map((run) => <RunRow key={run.id} run={run} />);
    if (typeof subject === 'number') return own;
    const mark = <Columns2 size={14} className="mt-0.75 text-muted" />;
    return (
      <li key={subject}>
        <Row subject={subject} mark={mark} title={runs[0]?.title ?? ''} detail={`${runs.length} agents side by side`} />
        <ul className="ml-3.25 border-l pl-0.5">{own}</ul>
      </li>
    );
  });
  return (
    entries.length > 0 && (
      <div>
        <SectionHeading>{heading}</SectionHeading>
        <ul>{rows}</ul>
      </div>
    )
  );
}

/** Runs that share a worktree share its changes, which are listed under the one that a comment should reach. */
function speakersOfWorktrees(runs: RunSummary[]): Set<number> {
  const groups = Map.groupBy(
    runs.filter(({ worktree }) => worktree).sort((a, b) => a.id - b.id),
    ({ worktree }) => worktree?.path,
  );
  const speakers = [...groups.values()].flatMap(
    (sharers) => sharers.find(({ handedTo }) => handedTo === null) ?? sharers,
  );
  return new Set([...speakers, ...runs.filter(({ comparison }) => comparison)].map(({ id }) => id));
}

export function ChangesScreen(): ReactNode {
  const scroller = useKeptScroll('changes');
  const { byId, loaded } = useRuns();
  const shown = useReviewed((state) => state.shown);
  const speakers = speakersOfWorktrees([...byId.values()]);
  const runs = [...byId.values()]
    .filter(({ id, worktree, changes }) => id === shown || (worktree ? speakers.has(id) : changes?.files))
    .sort((a, b) => a.id - b.id);
  const entries: Entry[] = [...Map.groupBy(runs, ({ id, comparison }) => comparison ?? id)].reverse();
  const waiting = entries.filter(([, members]) => members.some((each) => needsReview(each) && isResting(each.status)));
  const others = entries.filter((entry) => !waiting.includes(entry));
  const atWork = others.filter(([, members]) => members.some(({ status }) => !isResting(status)));
  const run = runs.find(({ id }) => id === shown);
  const compared = runs.filter(({ comparison }) => comparison === shown);
  const fallback = run || compared.length > 0 ? undefined : (waiting[0] ?? entries[0])?.[0];
  useEffect(() => {
    if (fallback !== undefined) showChanges(fallback);
  }, [fallback]);

  if (entries.length === 0) {
    return (
      loaded && (
        <Introduction icon={FileDiff} title="Nothing to review">
          <p>What agents change in a Git repository is shown here, to comment on, apply or discard.</p>
        </Introduction>
      )
    );
  }
  return (
    <>
      <nav
        ref={scroller}
        aria-label="Changes"
        className="w-[17.2%] min-w-45 shrink-0 space-y-4 overflow-y-auto border-r px-2 py-4 select-none"
      >
        <Entries heading="To review" entries={waiting} />
        <Entries heading="At work" entries={atWork} />
        <Entries heading="Earlier" entries={others.filter((entry) => !atWork.includes(entry))} />
      </nav>
      {run && <RunChanges key={run.id} run={run} />}
      {compared.length > 0 && <Comparison key={shown} runs={compared} />}
    </>
  );
}
