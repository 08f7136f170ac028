import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { AccountStatus, ModelInfo } from '../../../shared/provider.ts';
import { type Machine, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { connect } from '../acp/connection.ts';
import { lenient, SessionState } from '../acp/protocol.ts';

type Account = Pick<AccountStatus, 'signedIn' | 'payer'>;
type Home = Pick<Cli, 'env' | 'home'> & { machine: Pick<Machine, 'files'> };

const text = lenient(z.string());
const UserSettings = z
  .object({
    security: lenient(z.object({ auth: lenient(z.object({ selectedType: text })) })),
    model: lenient(z.object({ name: text })),
    tools: lenient(z.object({ sandbox: z.unknown().optional() })),
    mcpServers: lenient(z.record(z.string(), z.unknown())),
    context: lenient(z.object({ fileName: lenient(z.union([z.string(), z.array(z.string())])) })),
  })
  .catch({});
export type UserSettings = z.infer<typeof UserSettings>;

export const RETIRED_SIGN_IN =
  'Personal Google accounts stopped working in June 2026. Without a Code Assist licence, choose an API key with /auth and set GEMINI_API_KEY, or use Antigravity.';

/** For a home that no account or history is in. */
export const SCRATCH_SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
};

const Accounts = z.object({ active: text }).catch({});

export function geminiFolder({ env, home }: Pick<Cli, 'env' | 'home'>, ...names: string[]): string {
  return pathStyle(home).join(env.GEMINI_CLI_HOME || home, '.gemini', ...names);
}

async function readJson(cli: Home, name: string): Promise<unknown> {
  return parse((await readText(cli.machine.files, geminiFolder(cli, name))) ?? '');
}

export async function readUserSettings(cli: Home): Promise<UserSettings> {
  return UserSettings.parse(await readJson(cli, 'settings.json'));
}

/** Gemini CLI has no status command, and its `authenticate` rewrites the settings. Credential files are never opened. */
export async function readAccount(cli: Home, settings: UserSettings): Promise<Account> {
  const { env } = cli;
  const has = async (name: string): Promise<boolean> =>
    (await cli.machine.files.kindOf(geminiFolder(cli, name))) !== null;
  const chosen = settings.security?.auth?.selectedType;
  switch (chosen ?? (env.GOOGLE_GEMINI_BASE_URL ? 'gateway' : 'gemini-api-key')) {
    case 'oauth-personal': {
      const { active } = Accounts.parse(await readJson(cli, 'google_accounts.json'));
      const account = active ? `Google account ${active}` : 'Google account';
      // Only a licensed account still works, and such an account needs a Cloud project.
      const isLicensed = Boolean(env.GOOGLE_CLOUD_PROJECT || env.GOOGLE_CLOUD_PROJECT_ID);
      const payer = isLicensed ? account : `${account}. ${RETIRED_SIGN_IN}`;
      if (await has('oauth_creds.json')) return { signedIn: isLicensed || null, payer };
      const keptElsewhere = env.GEMINI_FORCE_ENCRYPTED_FILE_STORAGE === 'true' || env.GOOGLE_APPLICATION_CREDENTIALS;
      return keptElsewhere || env.GOOGLE_GENAI_USE_GCA ? { signedIn: null, payer } : { signedIn: false, payer: null };
    }
    case 'gemini-api-key': {
      if (env.GEMINI_API_KEY) return { signedIn: true, payer: 'API key in GEMINI_API_KEY' };
      if (chosen) return { signedIn: null, payer: 'API key saved in Gemini CLI' };
      const hasEnvFile = (await has('.env')) || (await has('../.env'));
      return { signedIn: hasEnvFile ? null : false, payer: null };
    }
    case 'gateway':
      return env.GEMINI_API_KEY
        ? { signedIn: true, payer: 'API key in GEMINI_API_KEY, through GOOGLE_GEMINI_BASE_URL' }
        : { signedIn: null, payer: 'The gateway in GOOGLE_GEMINI_BASE_URL' };
    case 'vertex-ai':
      if (env.GOOGLE_API_KEY) return { signedIn: true, payer: 'Vertex AI key in GOOGLE_API_KEY' };
      return { signedIn: null, payer: `Vertex AI project ${env.GOOGLE_CLOUD_PROJECT ?? ''}`.trim() };
    default:
      return { signedIn: null, payer: null };
  }
}

export async function probe(cli: Cli): Promise<AccountStatus> {
  const settings = await readUserSettings(cli);
  const models = await listModels(cli, cli.env.GEMINI_MODEL || settings.model?.name || 'auto');
  return { ...(await readAccount(cli, settings)), models, quota: [] };
}

/**
 * From a conversation in a scratch home, which is never prompted. In the user's own it would refresh their sign-in and
 * join their history. `gemini models list` cannot serve: older releases take those words for a prompt.
 */
async function listModels(cli: Cli, usual: string): Promise<ModelInfo[]> {
  const scratch = cli.machine.openScope();
  try {
    const { dirname } = pathStyle(cli.home);
    const home = dirname(
      dirname(await scratch.writeScratchFile('.gemini/settings.json', JSON.stringify(SCRATCH_SETTINGS))),
    );
    const env = {
      GEMINI_CLI_HOME: home,
      GEMINI_API_KEY: 'unused',
      GEMINI_CLI_TRUST_WORKSPACE: 'false',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_SANDBOX: 'false',
    };
    const connection = await connect(cli, { label: 'Gemini CLI', args: ['--acp'], env, signInHint: '' });
    const { models } = await connection.request('session/new', { cwd: home, mcpServers: [] }, SessionState);
    await connection.kill();
    return (models?.availableModels ?? []).map(({ modelId: id, name }) => ({
      id,
      label: name ?? id,
      efforts: [],
      isDefault: id === usual,
    }));
  } finally {
    await scratch.kill();
  }
}
