import { z } from 'zod';
import { literally } from '../../approvals/rules/reading/hidden-files.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SettingsPlace } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { readRestrictions } from '../settings-text.ts';
import { configFolder } from './cli.ts';
import { CONFIG_FILES } from './project-limits.ts';

const Config = z.object({
  permission: z
    .object({ read: z.union([z.string(), z.record(z.string(), z.string())]).optional() })
    .optional()
    .catch(undefined),
});

export async function hiddenFiles({ cli, cwd }: SettingsPlace): Promise<string[]> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  const project = await foldersFromRepository(files, cwd);
  const paths = [configFolder(cli), ...project, ...project.map((folder) => join(folder, '.opencode'))].flatMap(
    (folder) => CONFIG_FILES.map((name) => join(folder, name)),
  );
  const configs = await Promise.all(paths.map((path) => readRestrictions(files, path, Config)));
  return configs
    .flatMap(({ permission: { read = {} } = {} }) => Object.entries(typeof read === 'string' ? { '*': read } : read))
    .filter(([, action]) => action !== 'allow')
    .map(([pattern]) => pattern.replace(/^(?:~|\$HOME)(?=\/)/, () => literally(cli.home)))
    .flatMap((pattern) => {
      // Its `*` also matches `/`.
      const anyDepth = pattern.replace(/\*+/g, '{*,*/**/*}');
      return pattern.startsWith('/') ? anyDepth : `${literally(project[0] ?? cwd)}/**/${anyDepth}`;
    });
}
