import { Ellipsis, Forward, Search, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ConversationDetail, ExportFormat } from '../../shared/history.ts';
import { hasEnded } from '../../shared/run-status.ts';
import { HandOffDialog } from '../hand-off/hand-off-dialog.tsx';
import { call } from '../host/connection.ts';
import { showRun } from '../stores/panes.ts';
import { useProviders } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { launchTerminal } from '../terminals/actions.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu } from '../ui/menu.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { DeleteDialog, ExcludeDialog } from './forget-dialogs.tsx';
import { useIsOpenElsewhere } from './open-elsewhere.ts';

async function exportConversation(id: number, format: ExportFormat): Promise<void> {
  let part = await call('history.export', { id, format });
  let { text } = part;
  while (part.next !== null) {
    part = await call('history.export', { id, format, cursor: part.next });
    text += part.text;
  }
  const path = await call('desktop.saveFile', { name: part.fileName, text });
  if (path) announce(`Saved to ${path}`);
}

interface ActionsProps {
  conversation: ConversationDetail;
  onFind(): void;
}

export function ConversationActions({ conversation, onFind }: ActionsProps): ReactNode {
  const { id, cwd, target, runId, conversationId, parentId, resume } = conversation;
  const [dialog, setDialog] = useState<'handOff' | 'exclude' | 'delete'>();
  const run = useRuns(({ byId }) => byId.get(runId ?? 0));
  const info = useProviders(({ list }) => list.find((each) => each.id === conversation.provider));
  const isLive = run !== undefined && !hasEnded(run.status);
  const isElsewhere = useIsOpenElsewhere(conversation);
  const onClose = (): void => setDialog(undefined);

  function openInTerminal(): void {
    if (!resume.possible) return;
    const { runId, provider, conversationId, cwd } = resume;
    attempt(
      launchTerminal(runId === null ? { kind: 'resume', provider, conversationId, cwd } : { kind: 'takeOver', runId }),
    );
  }

  return (
    <div className="flex">
      <IconButton icon={Search} label="Find in this conversation" onClick={onFind} />
      {resume.possible && target === null && info?.hasTerminal && !isElsewhere && (
        <IconButton
          icon={SquareTerminal}
          label={isLive ? 'Take over in terminal' : `Open in ${info.label}’s terminal`}
          onClick={openInTerminal}
        />
      )}
      {parentId === null && cwd !== null && (
        <IconButton icon={Forward} label="Hand off to another provider" onClick={() => setDialog('handOff')} />
      )}
      <Menu
        trigger={<IconButton icon={Ellipsis} label="More" />}
        items={[
          runId !== null && { label: `Show run #${runId}`, onSelect: () => attempt(showRun(runId)) },
          { label: 'Export as Markdown…', onSelect: () => attempt(exportConversation(id, 'markdown')) },
          { label: 'Export as JSON…', onSelect: () => attempt(exportConversation(id, 'json')) },
          conversationId !== null && {
            label: 'Copy conversation id',
            onSelect: () => attempt(call('desktop.copy', { text: conversationId })),
          },
          cwd !== null && target === null && { label: 'Leave this folder out…', onSelect: () => setDialog('exclude') },
          parentId === null && { label: 'Delete for good…', isDestructive: true, onSelect: () => setDialog('delete') },
        ]}
      />
      {dialog === 'handOff' && (
        <HandOffDialog
          from={{ ...conversation, target: conversation.target ?? undefined, options: run?.options }}
          handOff={(choice) => call('history.handOff', { id, ...choice })}
          onClose={onClose}
        />
      )}
      {dialog === 'exclude' && cwd !== null && <ExcludeDialog folder={cwd} onClose={onClose} />}
      {dialog === 'delete' && <DeleteDialog conversation={conversation} onClose={onClose} />}
    </div>
  );
}
