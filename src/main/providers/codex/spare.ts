import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Provider } from '../provider.ts';
import { GREETING, SERVE } from './connection.ts';
import { codexHome } from './files.ts';
import { writeHook } from './hook-relay.ts';

const OWN_FILES = ['config.toml', 'managed_config.toml', 'auth.json', '.env'];
const SYSTEM_FILES = ['config.toml', 'managed_config.toml', 'requirements.toml'].map((name) => `/etc/codex/${name}`);
/** No file shows a change of a sign-in that is kept there. */
const USES_KEYRING = /cli_auth_credentials_store\s*=\s*["'](?!file["'])/;

/** The server has no folder, level or project until a thread is opened in it, so one suits any run. */
export const spare: Provider['spare'] = {
  async fingerprint({ cli }) {
    const { files } = cli.machine;
    const paths = [...OWN_FILES.map((name) => pathStyle(cli.home).join(codexHome(cli), name)), ...SYSTEM_FILES];
    const [stamps, configs] = await Promise.all([
      Promise.all(paths.map((path) => files.stampOf(path))),
      Promise.all(paths.filter((path) => path.endsWith('.toml')).map((path) => readText(files, path))),
    ]);
    return configs.some((text) => USES_KEYRING.test(text ?? '')) ? null : stamps;
  },
  async prepare({ cli, writeScratchFile }) {
    const { args } = await writeHook(writeScratchFile, cli.machine.platform);
    return { args: [SERVE, ...args], greeting: GREETING };
  },
};
