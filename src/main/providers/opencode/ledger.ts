import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import type { Usage } from '../../../shared/usage.ts';
import type { Cli } from '../../process/cli.ts';

const Row = z.object({
  directory: z.string(),
  cost: z.number(),
  tokens_input: z.number(),
  tokens_output: z.number(),
  tokens_reasoning: z.number(),
  tokens_cache_read: z.number(),
  tokens_cache_write: z.number(),
});
export type SessionRow = z.infer<typeof Row>;

/** A conversation's folder and running totals, or `null`. The file also holds credentials: no other table is read. */
export function readSession({ env, home }: Pick<Cli, 'env' | 'home'>, id: string): SessionRow | null {
  const folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode');
  let database: DatabaseSync | undefined;
  try {
    database = new DatabaseSync(resolve(folder, env.OPENCODE_DB || 'opencode.db'), { readOnly: true, timeout: 500 });
    return Row.parse(database.prepare(`SELECT ${Object.keys(Row.shape).join()} FROM session WHERE id = ?`).get(id));
  } catch {
    return null;
  } finally {
    database?.close();
  }
}

/** OpenCode counts the cache apart from input and reasoning apart from output, and prices an unknown model at 0. */
export function usageBetween(before: SessionRow, after: SessionRow): Usage {
  const more = (column: Exclude<keyof SessionRow, 'directory'>) => Math.max(0, after[column] - before[column]);
  return {
    inputTokens: more('tokens_input') + more('tokens_cache_read') + more('tokens_cache_write'),
    outputTokens: more('tokens_output') + more('tokens_reasoning'),
    cachedTokens: more('tokens_cache_read'),
    reasoningTokens: more('tokens_reasoning'),
    costUsd: more('cost') || null,
  };
}
