import type { Input } from '../../src/shared/api/index.ts';
import type { RunEvent } from '../../src/shared/event.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { claudeTurn, writeClaudeSession } from './records.ts';

/** An event in a few words; nothing for usage. */
function tell(event: RunEvent): string[] {
  switch (event.type) {
    case 'tool-call':
      return [`${event.kind}: ${event.title}`];
    case 'tool-result':
      return [`${event.status}${event.exitCode ? ` ${event.exitCode}` : ''}: ${event.output.trim()}`];
    case 'diff':
      return event.changes.map(({ kind, path, diff }) => `${kind} ${path}: ${diff.match(/^[+-].*/gm)?.join(' ')}`);
    case 'sub-agent':
      return [`sub-agent ${event.state}`];
    case 'turn-end':
      return [`end: ${event.status}`];
    case 'usage':
      return [];
    default:
      return ['text' in event ? `${event.type}: ${event.text}` : event.type];
  }
}

export async function useHistory(world: World = useWorld()) {
  const host = await startTestHost(world);
  const { call } = host;
  const sync = () => call('history.sync');
  async function story(id: number) {
    const events = await call('history.events', { id, after: 0, limit: 2000 });
    if (events.some(({ seq }, index) => seq !== index + 1)) throw new Error('The events are not numbered from 1');
    return events.flatMap(({ event }) => tell(event));
  }
  const search = async (query: string, more: Partial<Input<'history.search'>> = {}) =>
    (await call('history.search', { query, ...more })).hits;
  return {
    ...host,
    world,
    sync,
    story,
    search,
    titles: async (...args: Parameters<typeof search>) => (await search(...args)).map(({ title }) => title),
    list: async (filter: Input<'history.list'> = {}) => (await call('history.list', filter)).conversations,
    /** Syncs, and gives a conversation with its story. */
    async read(conversationId: string) {
      await sync();
      const found = await call('history.get', { conversationId });
      return { ...found, story: await story(found.id) };
    },
    /** Writes a conversation of one turn, as Claude Code would. */
    talk: (prompt: string, answer?: string, { cwd = world.project, at = Date.now() } = {}) =>
      writeClaudeSession(world, claudeTurn(cwd, prompt, answer, at)),
  };
}
