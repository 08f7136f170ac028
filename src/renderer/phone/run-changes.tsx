import { type ReactNode, useState } from 'react';
import type { ChangedFile, ChangeSet } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { PlainDiff } from '../changes/plain-diff.tsx';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { counted } from '../ui/format.ts';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText, Risk, SectionHeading } from '../ui/text.tsx';
import { Empty, Page } from './frame.tsx';

interface FileProps {
  id: number;
  set: ChangeSet;
  file: ChangedFile;
}

function Diff({ id, set: { turn, tree }, file: { path, binary, cut } }: FileProps): ReactNode {
  const { value, error } = useFetched({ id, turn, path }, (ref) => call('changes.diff', ref), { version: tree });
  if (error) return <ErrorText>{error}</ErrorText>;
  if (binary) return <p className="border-t p-2.5 text-muted">Binary, or too large to compare.</p>;
  return (
    <>
      <PlainDiff diff={value ?? ''} />
      {cut && <p className="p-2.5 text-muted">This is only the start of the diff.</p>}
    </>
  );
}

function File(props: FileProps): ReactNode {
  const { path, from, kind, mode, additions, deletions } = props.file;
  const [open, setOpen] = useState(props.set.files.length <= 3);
  return (
    <details
      open={open}
      className="overflow-hidden rounded-lg border bg-panel"
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary className="flex min-h-11 items-center gap-2 px-2.5 py-1.5 text-xs">
        <span className="min-w-0 flex-1 font-mono wrap-anywhere">
          <Revealed text={from ? `${from} → ${path}` : path} />
        </span>
        <span className="text-muted">{kind === 'modified' ? mode : kind}</span>
        <span className="text-good">+{additions}</span>
        <span className="text-bad">−{deletions}</span>
      </summary>
      {open && <Diff {...props} />}
    </details>
  );
}

export function RunChanges({ run: { id, status, changes, lastSeq } }: { run: RunSummary }): ReactNode {
  // An undo shows only as a new event of a resting run.
  const version = [status, changes, isResting(status) && lastSeq];
  const { value, error } = useFetched({ id }, (ref) => call('changes.get', ref), { version });
  const sets = value?.sets.filter(({ files, problem }) => files.length > 0 || problem) ?? [];
  return (
    <Page>
      {error && <ErrorText>{error}</ErrorText>}
      {value && sets.length === 0 && <Empty>No changes are recorded. They are read when a turn ends.</Empty>}
      {value?.undone && <Risk>{value.undone.join(' ')}</Risk>}
      {sets.map((set) => (
        <section key={set.turn} className="space-y-2">
          <SectionHeading>{set.turn === 0 ? 'The whole worktree' : `Turn ${set.turn}`}</SectionHeading>
          {set.problem && <Risk>{set.problem}</Risk>}
          {set.files.map((file) => (
            <File key={file.path} id={id} set={set} file={file} />
          ))}
          {set.unlisted > 0 && <Risk>{counted(set.unlisted, 'more file')} changed.</Risk>}
        </section>
      ))}
    </Page>
  );
}
