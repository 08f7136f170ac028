import { basename, join, relative, sep } from 'node:path';
import { z } from 'zod';
import { lenient } from '../../acp/protocol.ts';
import { jsonLines } from '../../records/json-lines.ts';
import { type About, type HistoryReader, parseJson } from '../../records/reader.ts';
import type { Scan } from '../../records/scan.ts';
import { type State, Transcript } from './transcript.ts';

const text = lenient(z.string());
const SubAgentMeta = z.object({ description: text, parentAgentId: text }).catch({});

export const claudeHistory: HistoryReader = {
  provider: 'claude',
  sources({ env, home }, scan) {
    const projects = join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'projects');
    return scan.files(projects, /\.jsonl$/, 5).flatMap((file) => {
      // Either `PROJECT/SESSION.jsonl` or `PROJECT/SESSION/subagents/…/agent-ID.jsonl`.
      const nested = file.path.includes(`${sep}subagents${sep}`, projects.length);
      if (nested && !basename(file.path).startsWith('agent-')) return [];
      if (!nested && file.path.slice(projects.length).split(sep).length !== 3) return [];
      const parser = (state: Partial<State>): Transcript => new Transcript(identify(projects, file.path, scan), state);
      return jsonLines(file, { timeField: 'timestamp', parser });
    });
  },
};

function identify(projects: string, path: string, scan: Scan): About {
  const name = basename(path, '.jsonl');
  if (!name.startsWith('agent-')) return { conversationId: name };
  const [, session, deeper] = relative(projects, path).split(sep);
  const meta = SubAgentMeta.parse(parseJson(scan.text(path.replace(/\.jsonl$/, '.meta.json'))));
  const parent = meta.parentAgentId ?? (deeper ? session : undefined);
  return { conversationId: name.slice('agent-'.length), parent, title: meta.description };
}
