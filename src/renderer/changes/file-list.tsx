import { ChevronDown, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ChangedFile, type ChangeSet, countFiles } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { useKept } from '../ui/kept.ts';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText, SectionHeading } from '../ui/text.tsx';
import { commentDrafts, commentKey } from './comment-drafts.ts';
import { FileDiff } from './file-diff.tsx';
import type { Reviewing } from './use-review.ts';

const PAGE_FILES = 100;
/** Later and larger files start folded, so that a big change opens at once. */
const UNFOLDED = { files: 15, lines: 400 };
const KINDS = { added: 'new', deleted: 'deleted', renamed: 'renamed', modified: null };

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }): ReactNode {
  return (
    <span className="shrink-0 font-mono text-xs">
      <span className="text-good">+{additions}</span> <span className="text-bad">-{deletions}</span>
    </span>
  );
}

function File(props: { run: RunSummary; set: ChangeSet; file: ChangedFile; early: boolean }): ReactNode {
  const { run, set, file, early } = props;
  const key = commentKey(run.id, set.turn, file.path);
  const hasComment = commentDrafts.get(key).text !== '';
  const size = file.additions + file.deletions;
  const [unfolded, setUnfolded] = useKept(`unfolded ${key}`, hasComment || (early && size <= UNFOLDED.lines));
  const Chevron = unfolded ? ChevronDown : ChevronRight;
  const row = 'flex w-full items-baseline gap-2 px-2 py-1.5 text-left';
  const heading = (
    <>
      <Chevron size={14} className={`shrink-0 self-center text-muted ${size === 0 ? 'invisible' : ''}`} />
      <span className="min-w-0 font-mono text-xs wrap-anywhere">
        <Revealed text={file.from ? `${file.from} → ${file.path}` : file.path} />
      </span>
      <span className="flex-1 text-xs text-muted">
        {dotted(KINDS[file.kind], file.binary && 'binary or very large', file.mode && `mode ${file.mode}`)}
      </span>
    </>
  );
  return (
    <li aria-label={file.path} className="overflow-hidden rounded-lg border bg-panel">
      {size === 0 ? (
        <div className={row}>{heading}</div>
      ) : (
        <button type="button" aria-expanded={unfolded} className={row} onClick={() => setUnfolded(!unfolded)}>
          {heading}
          <LineCounts {...file} />
        </button>
      )}
      {unfolded && size > 0 && <FileDiff {...props} />}
    </li>
  );
}

function Files({ run, set, titled }: { run: RunSummary; set: ChangeSet; titled: boolean }): ReactNode {
  const [count, setCount] = useKept(`files of ${run.id} ${set.turn}`, PAGE_FILES);
  const { files, unlisted } = set;
  return (
    <div className="space-y-2">
      {titled && <SectionHeading>Turn {set.turn}</SectionHeading>}
      {set.problem && <ErrorText>{set.problem}</ErrorText>}
      <ul className="space-y-2">
        {files.slice(0, count).map((file, index) => (
          <File key={file.path} run={run} set={set} file={file} early={index < UNFOLDED.files} />
        ))}
      </ul>
      {files.length > count && (
        <Button className="w-full" onClick={() => setCount(count + PAGE_FILES)}>
          Show more of the other {countFiles(files.length - count)}
        </Button>
      )}
      {unlisted > 0 && <p className="text-ask">The list leaves out another {countFiles(unlisted)}.</p>}
    </div>
  );
}

export function FileList({ run, reviewing }: { run: RunSummary; reviewing: Reviewing }): ReactNode {
  const { review, error } = reviewing;
  const sets = review?.sets.filter(({ files, problem }) => files.length > 0 || problem);
  const tracked = run.worktree !== undefined || review?.sets.length !== 0;
  return (
    <div className="space-y-4">
      {error && <ErrorText>{error}</ErrorText>}
      {sets?.map((set) => (
        <Files key={set.turn} run={run} set={set} titled={set.turn > 0 && run.progress.turns > 1} />
      ))}
      {sets?.length === 0 && (
        <p className="text-muted">
          {tracked
            ? 'No file has changed.'
            : 'Nothing is recorded. Changes are kept for runs that write in a Git repository.'}
        </p>
      )}
      {!review && !error && <p className="text-muted">Reading the changes…</p>}
    </div>
  );
}
