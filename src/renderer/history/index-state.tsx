import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { IndexStatus } from '../../shared/history.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { showSettings } from '../stores/navigation.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { counted, dotted, formatBytes } from '../ui/format.ts';
import { ErrorText } from '../ui/text.tsx';

function Damage({ status: { damaged, damagedFiles, damagedLines } }: { status: IndexStatus }): ReactNode {
  const [open, setOpen] = useState(false);
  if (damagedFiles === 0 && damagedLines === 0) return null;
  return (
    <>
      <button type="button" className="flex gap-1.5 text-left text-ask hover:underline" onClick={() => setOpen(true)}>
        <TriangleAlert size={12} className="h-lh shrink-0" />
        {dotted(
          damagedFiles > 0 && counted(damagedFiles, 'damaged file'),
          damagedLines > 0 && `${counted(damagedLines, 'line')} skipped`,
        )}
      </button>
      <Dialog title="What could not be read" open={open} onClose={() => setOpen(false)}>
        <p className="mb-2 text-muted">Everything else is in History. Belay never changes these files.</p>
        <ul className="divide-y">
          {damaged.map(({ path, lines, problem }) => (
            <li key={path} className="py-2 wrap-anywhere">
              <p className="font-mono text-[12px]">{path}</p>
              <p className="text-xs text-muted">{dotted(lines > 0 && `${counted(lines, 'line')} skipped`, problem)}</p>
            </li>
          ))}
        </ul>
        {damagedFiles > damaged.length && <p className="text-muted">And {damagedFiles - damaged.length} more.</p>}
      </Dialog>
    </>
  );
}

export function IndexState(): ReactNode {
  const { value: status } = useFetched(null, () => call('history.status'), { topic: 'history' });
  if (!status) return null;
  const { progress, problem } = status;
  const isBehind = progress !== null || status.syncedAt === null;
  return (
    <section aria-label="Index" className="space-y-1 border-t py-1.5 pr-2 pl-3.5 text-xs text-muted">
      {problem && <ErrorText>{problem}</ErrorText>}
      <Damage status={status} />
      <div className="flex items-center justify-between gap-2">
        <p className="truncate">
          {dotted(
            progress && `Reading ${progress.doneFiles.toLocaleString('en')} of ${counted(progress.totalFiles, 'file')}`,
            !progress && !problem && (isBehind ? 'Looking for conversations' : 'Up to date'),
            !progress && `${formatBytes(status.diskBytes)} on disk`,
          )}
        </p>
        <Button look="quiet" onClick={() => showSettings('history')}>
          Manage
        </Button>
      </div>
      {progress && (
        <progress
          aria-label="Indexing"
          className="block h-1 w-full overflow-hidden rounded-full [&::-webkit-progress-bar]:bg-raised [&::-webkit-progress-value]:bg-busy"
          value={progress.doneBytes}
          max={progress.totalBytes}
        />
      )}
    </section>
  );
}
