import { join, resolve } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { z } from 'zod';
import type { Usage } from '../../../shared/usage.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpControl, Spent } from '../acp/descriptor.ts';
import type { SessionContext } from '../provider.ts';
import { query } from './cli.ts';

const Row = z.object({
  directory: z.string(),
  cost: z.number(),
  tokens_input: z.number(),
  tokens_output: z.number(),
  tokens_reasoning: z.number(),
  tokens_cache_read: z.number(),
  tokens_cache_write: z.number(),
});
type SessionRow = z.infer<typeof Row>;

/** Each sub-agent has a row of its own. */
const SUMS = Object.keys(Row.shape).flatMap((column) =>
  column === 'directory' ? [] : `sum(s.${column}) AS ${column}`,
);
const SELECT = `SELECT p.directory, ${SUMS.join()} FROM session p JOIN session s ON s.id = p.id OR s.parent_id = p.id WHERE p.id =`;

/** A conversation's folder and running totals, or `null`. The file also holds credentials: no other table is read. */
export async function readSession(cli: Cli, id: string, variablePrefix = 'OPENCODE'): Promise<SessionRow | null> {
  return cli.machine.target ? askCli(cli, id) : readDatabase(cli, id, variablePrefix);
}

/** The same through the CLI, which takes about a second: for a database that Belay cannot open itself. */
async function askCli(cli: Cli, id: string): Promise<SessionRow | null> {
  try {
    const printed = await query(cli, ['db', `${SELECT} '${id.replaceAll("'", "''")}'`, '--format', 'json']);
    return Row.parse(JSON.parse(printed)[0]);
  } catch {
    return null;
  }
}

function readDatabase({ env, home }: Cli, id: string, variablePrefix: string): SessionRow | null {
  const name = variablePrefix.toLowerCase();
  const folder = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), name);
  let database: DatabaseSync | undefined;
  try {
    database = new DatabaseSync(resolve(folder, env[`${variablePrefix}_DB`] || `${name}.db`), {
      readOnly: true,
      timeout: 500,
    });
    return Row.parse(database.prepare(`${SELECT} ?`).get(id));
  } catch {
    return null;
  } finally {
    database?.close();
  }
}

/** OpenCode counts the cache apart from input and reasoning apart from output, and prices an unknown model at 0. */
function usageBetween(before: SessionRow, after: SessionRow): Usage {
  const more = (column: Exclude<keyof SessionRow, 'directory'>) => Math.max(0, after[column] - before[column]);
  return {
    inputTokens: more('tokens_input') + more('tokens_cache_read') + more('tokens_cache_write'),
    outputTokens: more('tokens_output') + more('tokens_reasoning'),
    cachedTokens: more('tokens_cache_read'),
    reasoningTokens: more('tokens_reasoning'),
    costUsd: more('cost') || null,
  };
}

export function currentModel(session: AcpControl): string | undefined {
  return session.state.configOptions?.find(({ id }) => id === 'model')?.currentValue;
}

interface UsageMeter {
  /** Call it before the first prompt. */
  start(session: AcpControl): Promise<void>;
  readUsage(): Promise<Spent[] | null>;
}

/** Over ACP, OpenCode reports only a turn's last model call, so tokens are read as the growth of its stored totals. */
export function meterUsage(
  { emit }: Pick<SessionContext, 'emit'>,
  read: (id: string) => Promise<SessionRow | null>,
): UsageMeter {
  let session: AcpControl | undefined;
  let counted: SessionRow | null = null;
  return {
    async start(opened) {
      session = opened;
      counted = await read(opened.sessionId);
      if (counted) return;
      const text = "The agent's database cannot be read, so token counts cover only the last model call of each turn.";
      emit({ type: 'notice', level: 'info', text });
    },
    async readUsage() {
      if (!session || !counted) return null;
      const before = counted;
      counted = (await read(session.sessionId)) ?? counted;
      return [{ usage: usageBetween(before, counted), model: currentModel(session) }];
    },
  };
}
