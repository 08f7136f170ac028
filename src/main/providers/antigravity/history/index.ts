import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { lenient } from '../../acp/protocol.ts';
import { jsonLines } from '../../records/json-lines.ts';
import { type About, type HistoryReader, parseJson } from '../../records/reader.ts';
import { dataFolder } from '../user-config.ts';
import { type State, Steps } from './steps.ts';

const text = lenient(z.string().min(1));
const Summary = z.object({ conversation_id: text, title: text, workspace_uris: text, parent_conversation_id: text });

export const antigravityHistory: HistoryReader = {
  provider: 'antigravity',
  sources({ home }, scan) {
    const rows = scan.query(join(dataFolder(home), 'conversation_summaries.db'), (database) =>
      Summary.array().parse(database.prepare('SELECT * FROM conversation_summaries').all()),
    );
    const summaries = new Map(rows?.map((row) => [row.conversation_id, row]));
    const brain = join(dataFolder(home), 'brain');
    const ids = scan.names(brain);
    const inside = (id: string, ...parts: string[]): string => join(brain, id, '.system_generated', ...parts);
    const parents = new Map(
      ids.flatMap((id) => scan.names(inside(id, 'subagents')).map((name) => [basename(name, '.json'), id] as const)),
    );

    return ids.flatMap((id) => {
      const file =
        scan.file(inside(id, 'logs', 'transcript_full.jsonl')) ?? scan.file(inside(id, 'logs', 'transcript.jsonl'));
      if (!file) return [];
      const { title, workspace_uris: uris, parent_conversation_id: parent = parents.get(id) } = summaries.get(id) ?? {};
      const about: About = { conversationId: id, parent, title, cwd: firstFolder(uris) };
      const abridged = file.path.endsWith('transcript.jsonl');
      const parser = (state: Partial<State>): Steps => new Steps(about, state, abridged);
      return jsonLines(file, { timeField: 'created_at', parser, stamp: JSON.stringify(about) });
    });
  },
};

function firstFolder(uris = '[]'): string | undefined {
  try {
    return fileURLToPath(z.array(z.string()).parse(parseJson(uris))[0] ?? '');
  } catch {
    return undefined;
  }
}
