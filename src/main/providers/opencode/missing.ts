import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { presentInProject, sayWhatStaysOff } from '../untrusted.ts';
import { referencesIn, sayWithheldVariables } from '../withheld-variables.ts';
import { configFolder } from './cli.ts';
import { CONFIG_FILES } from './project-limits.ts';

const Servers = z.object({ mcp: z.record(z.string(), z.looseObject({ enabled: z.unknown().optional() })) });
const REFERENCE = /\{env:(\w+)\}/g;

/** Warns of the configuration that the CLI would have in the user's terminal, and lacks in this run. */
export async function sayWhatIsMissing(context: SessionContext, label: string): Promise<void> {
  const { cli, cwd, trusted } = context;
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  if (!trusted) sayWhatStaysOff(context, label, await presentInProject(context, [...CONFIG_FILES, '.opencode']));

  const folders = [configFolder(cli), ...(trusted ? await foldersFromRepository(files, cwd) : [])];
  const paths = folders.flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name)));
  const texts = await Promise.all(paths.map((path) => readText(files, path)));
  const declared = texts.flatMap((text) => Object.entries(Servers.safeParse(parse(text ?? '')).data?.mcp ?? {}));
  const enabled = Object.entries(Object.fromEntries(declared)).filter(([, server]) => server.enabled !== false);
  sayWithheldVariables(context, label, Object.fromEntries(enabled), (server) => referencesIn(server, REFERENCE));
}
