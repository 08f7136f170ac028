import { FailureError } from '../../../shared/failure.ts';
import { oneLine, stripControls } from '../../../shared/text.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli, Environment } from '../../machines/process/cli.ts';

export function configFolder({ env, home }: Pick<Cli, 'env' | 'home'>): string {
  const { join } = pathStyle(home);
  return join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');
}

export function environment(trusted: boolean): Environment {
  return {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // OpenCode has no folder trust of its own: a project's MCP servers and plugins would start unasked.
    ...(!trusted && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  };
}

/** The output of a short command, without its colours. */
export async function query(cli: Cli, args: string[], trusted = false): Promise<string> {
  const { code, stdout, stderr } = await cli.exec(args, { env: environment(trusted) });
  if (code === 0) return stripControls(stdout);
  const why = oneLine(stderr || stdout, 1000);
  throw new FailureError(
    'unsupported',
    `"${cli.path} ${args.join(' ')}" failed${cli.version ? ` in version ${cli.version}` : ''}: ${why}`,
  );
}
