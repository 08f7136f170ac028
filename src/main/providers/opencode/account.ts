import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { AccountStatus, ModelInfo } from '../../../shared/provider.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpLaunch } from '../acp/descriptor.ts';
import { lenient } from '../acp/protocol.ts';
import { query } from './cli.ts';

/** OpenCode's own service. Its free models are offered to everyone, signed in or not. */
export const HOSTED = 'opencode';
const INTERNAL_AGENTS = ['compaction', 'summary', 'title'];

const Model = z.object({ name: lenient(z.string()), variants: lenient(z.record(z.string(), z.unknown())) }).catch({});

/** Reads `opencode auth list`, which names each credential and shows no secret. */
export function parsePayers(listing: string): string[] {
  const [saved = '', fromEnvironment = ''] = listing.split(/^\S+ +Environment\s*$/m);
  const entries = (section: string) => [...section.matchAll(/^[●•] +(.+) (\S+)\s*$/gm)];
  return [
    ...entries(saved).map(([, name, type]) => `${name} (${type === 'api' ? 'saved API key' : 'signed in'})`),
    ...entries(fromEnvironment).map(([, name, variable]) => `${name} (${variable})`),
  ];
}

/** Reads `opencode models --verbose`: each id on a line of its own, followed by indented JSON. */
function parseModels(listing: string): ModelInfo[] {
  return [...listing.matchAll(/^([^\s/]+\/.+)\n(\{\n(?: .*\n)*\})/gm)].map(([, id = '', json = '']) => {
    const { name, variants } = Model.parse(parse(json));
    return { id, label: name ?? id, efforts: Object.keys(variants ?? {}), isDefault: false };
  });
}

async function listPayers(cli: Cli): Promise<string[]> {
  return parsePayers(await query(cli, ['auth', 'list']));
}

/** Throws if a model that nobody chose is one of the CLI's own service, and the user has no account there. */
export async function refuseHostedFallback(
  cli: Cli,
  fallback: string | undefined,
  service: string,
  { label, signInHint }: Pick<AcpLaunch, 'label' | 'signInHint'>,
): Promise<void> {
  if (!fallback?.startsWith(`${service}/`)) return;
  if ((await listPayers(cli)).some((payer) => payer.toLowerCase().startsWith(service))) return;
  const cause = `${label} is not signed in, and would send your work to its hosted model ${fallback}.`;
  throw new FailureError('signed-out', `${cause} ${signInHint} To use that model, name it as the run's model.`);
}

export async function probe(cli: Cli): Promise<AccountStatus> {
  // One after the other: on a first start, two processes would both create the database.
  const payers = await listPayers(cli);
  const models = parseModels(await query(cli, ['models', '--verbose']));
  if (payers.length > 0) return { signedIn: true, payer: payers.join(', '), models, quota: [] };
  // A provider in the user's config may hold its own key, or need none.
  const configured = models.some(({ id }) => !id.startsWith(`${HOSTED}/`));
  const payer = configured ? 'The provider in your OpenCode config' : null;
  return { signedIn: configured ? null : false, payer, models, quota: [] };
}

export async function listAgents(cli: Cli): Promise<{ name: string; description: string }[]> {
  const listed = [...(await query(cli, ['agent', 'list'])).matchAll(/^(\S.*) \((primary|subagent|all)\)$/gm)];
  return listed
    .filter(([, name = '']) => !INTERNAL_AGENTS.includes(name))
    .map(([, name = '', mode]) => ({ name, description: `An OpenCode ${mode === 'subagent' ? 'sub-' : ''}agent` }));
}
