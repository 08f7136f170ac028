import { join } from 'node:path';
import { z } from 'zod';
import { jsonLines } from '../../records/json-lines.ts';
import { type HistoryReader, parseJson } from '../../records/reader.ts';
import { MODEL_COPIES, Rollout, type State } from './rollout.ts';

const ROLLOUT = /^rollout-.*\.jsonl(\.zst)?$/;
const THREAD_ID = /([\da-f-]{36})\.jsonl(?:\.zst)?$/;
const Name = z.object({ id: z.string(), thread_name: z.string() });

export const codexHistory: HistoryReader = {
  provider: 'codex',
  sources({ env, home }, scan) {
    const folder = env.CODEX_HOME || join(home, '.codex');
    const names = new Map<string, string>();
    for (const line of scan.text(join(folder, 'session_index.jsonl')).split('\n')) {
      const named = line && Name.safeParse(parseJson(line)).data;
      if (named) names.set(named.id, named.thread_name);
    }
    return ['sessions', 'archived_sessions']
      .flatMap((name) => scan.files(join(folder, name), ROLLOUT, 3))
      .map((file) => {
        const id = THREAD_ID.exec(file.path.slice(-46))?.[1];
        const title = names.get(id ?? '');
        const parser = (state: Partial<State>): Rollout => new Rollout(state, id, title);
        return jsonLines(file, { timeField: 'timestamp', parser, stamp: title, unused: MODEL_COPIES });
      });
  },
};
