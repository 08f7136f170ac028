import { Argument, type Command } from 'commander';
import { dataFolderOf } from '../../main/machines/paths/home.ts';
import { type ConnectHandlers, connectHandlers } from '../../main/mcp/connect/handlers.ts';
import { ClientId, type ClientStatus, type ConnectChange } from '../../shared/api/connect.ts';
import { type ChangeOptions, describeEdit, requireConsent } from '../consent.ts';
import { print, printJson, printTable } from '../print.ts';
import { runningHost } from '../with-host.ts';

function handlersWith(clients: string[]): ConnectHandlers {
  return connectHandlers({ dataFolder: dataFolderOf(process.env), env: process.env, connectedClients: () => clients });
}

/** Asks the host if there is one, and starts none. */
async function connectedClients(): Promise<string[]> {
  const host = await runningHost();
  return host ? (await host.call('host.status').finally(host.close)).clients : [];
}

function rowOf({ id, state, installed, connected, file }: ClientStatus): string[] {
  const status = state === 'absent' && !installed ? 'not installed' : state;
  return [id, connected ? `${status}, connected` : status, file];
}

async function list({ json }: ChangeOptions): Promise<void> {
  const clients = handlersWith(await connectedClients())['connect.list']();
  if (json) return printJson({ clients });
  printTable([['CLIENT', 'STATE', 'FILE'], ...clients.map(rowOf)]);
  for (const { id, problem } of clients) if (problem) print(`\n${id}: ${problem}`);
  print('\nRun "belay connect CLIENT" to see the change and make it.');
}

async function change(request: ConnectChange, options: ChangeOptions): Promise<void> {
  const handlers = handlersWith([]);
  const preview = handlers['connect.preview'](request);
  if (preview.effect !== 'none') await requireConsent(describeEdit(preview), preview, options);
  const result = handlers['connect.apply']({ ...request, fingerprint: preview.fingerprint });
  if (options.json) return printJson({ ...result, diff: preview.diff });
  if (result.backup) print(`Backup: ${result.backup}`);
  print(result.message);
}

export function addConnectCommands(program: Command): void {
  function add(name: string, description: string, client: string): Command {
    return program
      .command(name)
      .description(description)
      .addArgument(new Argument(client, 'an IDE or agent CLI').choices(ClientId.options))
      .option('-y, --yes', 'make the change without asking')
      .option('--json', 'print JSON');
  }

  add('connect', 'register Belay with an MCP client, or list the clients', '[client]').action(
    (client: ClientId | undefined, options: ChangeOptions) =>
      client ? change({ client, action: 'connect' }, options) : list(options),
  );
  add('disconnect', 'remove Belay from an MCP client', '<client>').action((client: ClientId, options: ChangeOptions) =>
    change({ client, action: 'disconnect' }, options),
  );
}
