import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import type { SparePlace } from '../provider.ts';
import { geminiFolder } from './account.ts';
import { systemSettingsFiles } from './restrictions.ts';

const OWN_FILES = [
  ...['settings.json', 'trustedFolders.json', '.env', '../.env', 'extensions', 'extensions/extension-enablement.json'],
  // The second names the account of a sign-in in the keychain too.
  ...['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json'],
];

/** What it reads before a conversation. Its level, its trust and every policy are in its arguments and scratch files. */
export async function fingerprint({ cli, cwd }: SparePlace): Promise<object> {
  const { env, home, machine } = cli;
  const { join, resolve } = pathStyle(cwd);
  const cloudSignIn = join(home, '.config', 'gcloud', 'application_default_credentials.json');
  const paths = [
    ...OWN_FILES.map((name) => geminiFolder(cli, name)),
    ...systemSettingsFiles(cli),
    resolve(cwd, env.GOOGLE_APPLICATION_CREDENTIALS || cloudSignIn),
    join(cwd, '.gemini', 'settings.json'),
    ...lineage(cwd).flatMap((folder) => [join(folder, '.env'), join(folder, '.gemini', '.env')]),
  ];
  return Promise.all(paths.map((path) => machine.files.stampOf(path)));
}
