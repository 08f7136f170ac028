import { closingOf, dial, type Greeting } from '../client/address.ts';
import { dataFolderOf } from '../main/machines/paths/home.ts';

const FAST_PATHS = new Map([
  ['mcp', 'belay'],
  ['mcp --tools antigravity', 'antigravity'],
]);

export function bridgeToolSet(args: string[]): string | undefined {
  return FAST_PATHS.get(args.join(' '));
}

/** Joins stdio to the host, which speaks MCP itself. */
export async function bridge(tools: string): Promise<void> {
  const dataFolder = dataFolderOf(process.env);
  const { ANTIGRAVITY_DEFAULT_CWD, ANTIGRAVITY_DEFAULT_MODEL, ANTIGRAVITY_PERMISSION_MODE } = process.env;
  const defaults = { ANTIGRAVITY_DEFAULT_CWD, ANTIGRAVITY_DEFAULT_MODEL, ANTIGRAVITY_PERMISSION_MODE };
  const greeting: Greeting = { kind: 'mcp', tools, defaults };
  const socket =
    (await dial(dataFolder, greeting)) ??
    (await (await import('../client/launch.ts')).launchHost(dataFolder, greeting));

  socket.pipe(process.stdout);
  process.stdin.pipe(socket);
  process.stdout.on('error', () => process.exit());
  const refusal = await closingOf(socket);
  if (refusal) throw new Error(refusal);
  if (process.stdin.readableEnded) return;
  throw new Error('the Belay host stopped. Its runs are kept: restart this MCP server, then call list_terminals.');
}
