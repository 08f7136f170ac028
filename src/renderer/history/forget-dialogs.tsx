import type { ReactNode } from 'react';
import type { Conversation } from '../../shared/history.ts';
import { oneLine } from '../../shared/text.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { dropDraftsOf } from '../stores/drafts.ts';
import { AGREED, changeSetting, including } from '../stores/settings.ts';
import { FormDialog } from '../ui/form-dialog.tsx';
import { counted } from '../ui/format.ts';
import { openConversation } from './store.ts';

const leave = (): void => openConversation(undefined);

export function ExcludeDialog({ folder, onClose }: { folder: string; onClose(): void }): ReactNode {
  const total = useFetched({ project: folder, limit: 1 }, (filter) => call('history.list', filter), {
    topic: 'history',
  }).value?.total;
  return (
    <FormDialog
      title="Leave this folder out of History?"
      submitLabel="Delete and leave out"
      isDestructive
      onSubmit={() =>
        changeSetting('historyExcludedFolders', (folders) => including(folders, folder), AGREED).then(leave)
      }
      onClose={onClose}
    >
      <p className="font-mono text-[12px] wrap-anywhere">{folder}</p>
      <p className="text-muted">
        Belay deletes its copy of{' '}
        <span className="font-medium text-ink">
          the {total === undefined ? 'conversations' : counted(total, 'conversation')}
        </span>{' '}
        that began in this folder or under it, and reads no new ones. This cannot be undone for any that its CLI no
        longer has.
      </p>
    </FormDialog>
  );
}

export function DeleteDialog({ conversation, onClose }: { conversation: Conversation; onClose(): void }): ReactNode {
  return (
    <FormDialog
      title="Delete this conversation for good?"
      submitLabel="Delete for good"
      isDestructive
      onSubmit={() =>
        call('history.delete', { id: conversation.id })
          .then(() => dropDraftsOf('conversation', conversation.id))
          .then(leave)
      }
      onClose={onClose}
    >
      <p className="font-medium wrap-anywhere">{oneLine(conversation.title, 300)}</p>
      <p className="text-muted">
        Belay deletes its copy, with its sub-agents and runs. This cannot be undone. The CLI’s own files stay as they
        are.
      </p>
    </FormDialog>
  );
}
