import type { Output } from '../../shared/api/index.ts';
import type { StoredEvent } from '../../shared/event.ts';
import type { Conversation, ExportFormat } from '../../shared/history.ts';
import { eventsAfter, subAgentsOf } from './catalog.ts';
import type { Db } from './db.ts';
import { markdownHeading, markdownOf } from './markdown.ts';

interface Format {
  extension: string;
  open(conversation: Conversation, isFirst: boolean): string;
  event(stored: StoredEvent): string;
  close(isLast: boolean): string;
}

/** JSON leaves C1 controls as they are, and a terminal may act on them. */
const json = (value: unknown): string =>
  JSON.stringify(value).replace(/[\x7f-\x9f]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

const FORMATS: Record<ExportFormat, Format> = {
  markdown: { extension: 'md', open: markdownHeading, event: ({ event }) => markdownOf(event), close: () => '' },
  json: {
    extension: 'json',
    open: (conversation, isFirst) =>
      `${isFirst ? '{"conversations":[' : ','}\n${json(conversation).slice(0, -1)},"events":[`,
    event: (stored) => `${stored.seq > 1 ? ',' : ''}\n${json(stored)}`,
    close: (isLast) => `\n]}${isLast ? '\n]}\n' : ''}`,
  },
};

/** The cursor names a conversation of the family, and the last of its events that was given. */
export function exportPart(
  db: Db,
  root: Conversation,
  name: ExportFormat,
  cursor = `${root.id}:0`,
): Output<'history.export'> {
  const format = FORMATS[name];
  const family = [root, ...subAgentsOf(db, root.id)];
  const [id, after = 0] = cursor.split(':').map(Number);
  const index = family.findIndex((each) => each.id === id);
  const [conversation, following] = [family[index], family[index + 1]];
  if (!conversation) throw new Error('The conversation has changed during the export. Export it again.');

  const page = eventsAfter(db, conversation.id, after, 2000);
  const last = page.at(-1)?.seq ?? conversation.lastSeq;
  const done = last >= conversation.lastSeq;
  const opening = after === 0 ? format.open(conversation, index === 0) : '';
  const words = root.title.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? [];
  return {
    fileName: `${[root.provider, ...words.slice(0, 6)].join('-').slice(0, 60).toWellFormed()}.${format.extension}`,
    text: opening + page.map(format.event).join('') + (done ? format.close(!following) : ''),
    next: !done ? `${conversation.id}:${last}` : following ? `${following.id}:0` : null,
  };
}
