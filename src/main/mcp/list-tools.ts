import { z } from 'zod';
import { StatusFilter } from '../../shared/api/runs.ts';
import type { ProviderStatus } from '../../shared/provider.ts';
import { RunRef } from '../../shared/run.ts';
import { TargetName } from '../../shared/target.ts';
import { clip } from '../../shared/text.ts';
import { briefly } from './run-reply.ts';
import { defineTool, MAX_REPLY_CHARS, READS, type Reply, type Tool, takeFitting } from './tool.ts';

function providerReply(status: ProviderStatus, budget: number): Reply['data'] {
  const { id, label, installed, version, supported, signedIn, payer, problem, notice, quota } = status;
  const models = takeFitting(
    status.models.map(({ id, efforts, isDefault }) => ({ id, efforts, isDefault })),
    budget,
  );
  const access = status.access.filter(({ refusal }) => !refusal).map((level) => level.access);
  const moreModels = status.models.length - models.length;
  return {
    id,
    label,
    installed,
    version,
    supported,
    signedIn,
    payer,
    problem,
    notice,
    quota,
    access,
    models,
    moreModels,
  };
}

const OnTarget = TargetName.optional().describe('Look on this target instead of this computer.');

export const LIST_TOOLS: Tool[] = [
  defineTool({
    name: 'list_providers',
    description:
      'List the agent CLIs that Belay can run: whether each is installed and signed in (null means unknown), its models, and the access levels that it can enforce. Also names the targets, which are other machines that can take a run.',
    annotations: { title: 'List providers', ...READS },
    input: z.strictObject({ target: OnTarget }),
    async run({ target }, { call }) {
      const known = await call('providers.list');
      const targets = Object.keys((await call('settings.get')).values.targets);
      const statuses = await Promise.all(known.map(({ id }) => call('providers.status', { provider: id, target })));
      const budget = MAX_REPLY_CHARS / 2 / known.length;
      return { data: { providers: takeFitting(statuses.map((status) => providerReply(status, budget))), targets } };
    },
  }),
  defineTool({
    name: 'list_agents',
    description: "List the roles and custom agents that run_agent's agent argument takes.",
    annotations: { title: 'List agents', ...READS },
    input: z.strictObject({ provider: z.string().optional().describe('Only for this provider.'), target: OnTarget }),
    async run(input, { call }) {
      const all = await call('providers.agents', input);
      const agents = takeFitting(all.map((agent) => ({ ...agent, description: clip(agent.description, 300) })));
      return { data: { agents, total: all.length } };
    },
  }),
  defineTool({
    name: 'list_terminals',
    description:
      'List runs, newest first. Use it to find a run whose id you have lost, before starting its task again.',
    annotations: { title: 'List runs', ...READS },
    input: z.strictObject({
      owner: z.string().optional().describe('Only runs with this owner.'),
      status: StatusFilter.optional().describe('"exited" means any run that has ended.'),
      offset: z.number().int().min(0).default(0).describe('nextOffset of the page before.'),
      limit: z.number().int().min(1).max(200).default(30),
    }),
    async run(filter, { call }) {
      const { runs: page, total } = await call('runs.list', filter);
      const runs = takeFitting(page.map(briefly));
      const end = filter.offset + runs.length;
      return { data: { runs, total, nextOffset: end < total ? end : null } };
    },
  }),
  defineTool({
    name: 'open_dashboard',
    description:
      "Show Belay's window to the user, on a run if you name one. Use it when the user asks to see the agents.",
    annotations: { title: 'Show the window', ...READS },
    input: z.strictObject(RunRef.shape),
    async run(ref, { call }) {
      const runId = ref.id === undefined && ref.name === undefined ? undefined : (await call('runs.get', ref)).id;
      await call('host.reveal', { runId });
      return { data: { opened: true, id: runId ?? null } };
    },
  }),
];
