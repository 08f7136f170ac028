import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Virtuoso } from 'react-virtuoso';
import { nameFiles } from '../../../shared/changes.ts';
import { NEVER_UNDONE, type UndoFile, type UndoPlan } from '../../../shared/undo.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { ErrorText, Risk } from '../../ui/text.tsx';
import { PlainDiff } from '../plain-diff.tsx';

const EFFECTS = { change: 'will change', delete: 'will be deleted', restore: 'will return' };
const MAX_PLAIN_ROWS = 100;

interface PlanViewProps {
  plan: UndoPlan;
  /** Without these, the files are only shown. */
  leaveOut?: string[];
  onLeaveOut?(paths: string[]): void;
}

function FileRow({ file, leaveOut, onLeaveOut }: Omit<PlanViewProps, 'plan'> & { file: UndoFile }): ReactNode {
  const { path, diff, conflict, unnamed } = file;
  const [open, setOpen] = useState(false);
  const isOut = leaveOut?.includes(path) ?? false;
  const toggle = (): void =>
    onLeaveOut?.(isOut ? (leaveOut ?? []).filter((each) => each !== path) : [...(leaveOut ?? []), path]);
  return (
    <div className="border-b">
      <div className="flex min-h-8 items-center gap-2 pr-1 pl-2.5">
        {onLeaveOut && (
          <input type="checkbox" aria-label={path} className="accent-busy" checked={!isOut} onChange={toggle} />
        )}
        <span className={`min-w-0 flex-1 font-mono text-xs wrap-anywhere ${isOut ? 'text-muted' : ''}`}>
          <Revealed text={path} />
        </span>
        {unnamed && <span className="rounded bg-ask-wash px-1.5 text-xs text-ask">no edit tool</span>}
        <span className={`w-24 text-right text-xs ${conflict && !isOut ? 'text-bad' : 'text-muted'}`}>
          {isOut ? 'left as it is' : conflict ? 'conflict' : EFFECTS[file.effect]}
        </span>
        <IconButton
          icon={open ? ChevronDown : ChevronRight}
          label={`Show the change to ${path}`}
          aria-expanded={open}
          className={diff ? '' : 'invisible'}
          onClick={() => setOpen(!open)}
        />
      </div>
      {open && diff && <PlainDiff diff={diff} />}
    </div>
  );
}

/** What an undo or a redo will change, and what it cannot. */
export function UndoPlanView({ plan, ...choice }: PlanViewProps): ReactNode {
  const { files, conflicts, cannotRestore } = plan;
  const { leaveOut = [], onLeaveOut } = choice;
  const unnamed = files.filter((file) => file.unnamed).map(({ path }) => path);
  const row = (file: UndoFile): ReactNode => <FileRow key={file.path} file={file} {...choice} />;
  const leaveOutButton = (paths: string[], label: string): ReactNode =>
    onLeaveOut &&
    paths.some((path) => !leaveOut.includes(path)) && (
      <Button look="quiet" className="underline" onClick={() => onLeaveOut([...new Set([...leaveOut, ...paths])])}>
        {label}
      </Button>
    );
  return (
    <div className="space-y-3">
      {files.length === 0 ? (
        <p>No file needs to change.</p>
      ) : (
        <div className="max-h-[44vh] overflow-y-auto rounded-lg border border-b-0">
          {files.length > MAX_PLAIN_ROWS ? (
            <Virtuoso style={{ height: '43vh' }} data={files} itemContent={(_, file) => row(file)} />
          ) : (
            files.map(row)
          )}
        </div>
      )}
      {conflicts.length > 0 && (
        <ErrorText>
          Later changes are in the way in {nameFiles(conflicts)}, so nothing can be changed.{' '}
          {leaveOutButton(conflicts, 'Leave out what conflicts')}
        </ErrorText>
      )}
      {unnamed.length > 0 && (
        <p className="text-xs text-muted">
          A file that no edit tool named was changed by a command, or by you during the turn.
          {leaveOutButton(unnamed, 'Leave those out')}
        </p>
      )}
      {cannotRestore.map((sentence) => (
        <Risk key={sentence}>{sentence}</Risk>
      ))}
      {onLeaveOut && <p className="text-xs text-muted">{NEVER_UNDONE}</p>}
    </div>
  );
}
