import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { referencesIn, sayWithheldVariables } from '../withheld-variables.ts';
import { readJson, stateFile } from './files.ts';
import { Fields, type SettingsFiles } from './settings-files.ts';

const REQUIRED = /\$\{(\w+)\}/g;
const WITH_DEFAULT = /\$\{(\w+):-/g;
const SET_BY_CLI = ['CLAUDE_PROJECT_DIR', 'PWD'];

/** The CLI hands a server the reference itself when it lacks the variable. */
export async function checkServerVariables(context: SessionContext, settings: SettingsFiles): Promise<void> {
  const { cli, cwd, trusted } = context;
  const { files, env } = cli.machine;
  const read = async (path: string): Promise<Fields> => Fields.parse(await readJson(files, path));
  const [state, folders] = await Promise.all([read(stateFile(cli)), foldersFromRepository(files, cwd)]);
  const own = folders.map((folder) => Fields.parse(Fields.parse(state.projects)[folder.replaceAll('\\', '/')]));
  const shared = await Promise.all(trusted ? folders.map((it) => read(pathStyle(it).join(it, '.mcp.json'))) : []);
  const off = own.flatMap(({ disabledMcpServers }) => disabledMcpServers);
  const servers = [state, ...shared, ...(trusted ? own : [])]
    .flatMap(({ mcpServers }) => Object.entries(Fields.parse(mcpServers)))
    .filter(([name]) => !off.includes(name));

  const loaded = [settings.user, ...(trusted ? settings.project : [])];
  const provided = [...SET_BY_CLI, ...loaded.flatMap(({ values }) => Object.keys(Fields.parse(values.env)))];
  sayWithheldVariables(context, 'Claude Code', Object.fromEntries(servers), (server) =>
    [...referencesIn(server, REQUIRED), ...referencesIn(server, WITH_DEFAULT).filter((name) => name in env)].filter(
      (name) => !provided.includes(name),
    ),
  );
}
