import lt from 'semver/functions/lt.js';
import { z } from 'zod';
import type { SessionContext } from '../provider.ts';
import { type Message, UsageByModel } from './protocol.ts';

type Of<Type> = Extract<Message, { type: Type }>;

const UNKNOWN_CONVERSATION = /^No conversation found/;

/** From this release on, a result says what is new in it. */
const COUNTS_EACH_RESULT = '2.1.311';
const UsageReport = z.object({ session: z.object({ model_usage: UsageByModel }) });

/** What a resumed conversation had used before this process, where that must be taken off its running totals. */
export async function readEarlierUsage(
  { cli, conversationId, forkFrom }: SessionContext,
  connection: { request(subtype: string, fields: object): Promise<unknown> },
): Promise<UsageByModel> {
  if (!(conversationId || forkFrom) || !cli.version || !lt(cli.version, COUNTS_EACH_RESULT)) return {};
  return UsageReport.parse(await connection.request('get_usage', { skip_behaviors: true })).session.model_usage;
}

/** Fills in the fields that older releases leave out, from those that they do send. It goes by fields, not versions. */
export class OlderMessages {
  /** By the id of the call that started it: each sub-agent. */
  readonly #agents = new Map<string, string>();
  /** By call id: the sub-agent that made the call. */
  readonly #callers = new Map<string, string>();
  #totals: UsageByModel;

  constructor(earlierUsage: UsageByModel = {}) {
    this.#totals = earlierUsage;
  }

  complete(message: Message): Message {
    if (message.type === 'result') return this.#result(message);
    if (message.type === 'system' && message.subtype === 'task_started' && message.tool_use_id) {
      this.#agents.set(message.tool_use_id, message.task_id);
      return { ...message, parent_task_id: message.parent_task_id ?? this.#callers.get(message.tool_use_id) };
    }
    if (message.type !== 'assistant' && message.type !== 'user') return message;
    const agentId = message.agent_id ?? this.#agents.get(message.parent_tool_use_id ?? '');
    if (message.type === 'user') return { ...withDecisions(message), agent_id: agentId };
    for (const block of message.message.content) {
      if (agentId && block?.type === 'tool_use') this.#callers.set(block.id, agentId);
    }
    return { ...message, agent_id: agentId };
  }

  #result(result: Of<'result'>): Message {
    const [before, totals] = [this.#totals, result.modelUsage ?? this.#totals];
    this.#totals = totals;
    const isLost = result.errors?.some((error) => UNKNOWN_CONVERSATION.test(error));
    return {
      ...result,
      startup_failure_reason: result.startup_failure_reason ?? (isLost ? 'resume_target_not_found' : undefined),
      model_usage_since_last_result: result.model_usage_since_last_result ?? growth(before, totals),
    };
  }
}

function withDecisions(message: Of<'user'>): Of<'user'> {
  const calls = message.tool_result_meta?.map((call) =>
    call.non_execution_kind === 'permission-rule'
      ? { ...call, permission_decision: call.permission_decision ?? { decision: 'reject' } }
      : call,
  );
  return { ...message, tool_result_meta: calls };
}

function growth(before: UsageByModel, after: UsageByModel): UsageByModel {
  const grown = Object.entries(after).flatMap(([model, now]) => {
    // `/clear` starts the totals again.
    const earlier = (before[model]?.inputTokens ?? 0) > now.inputTokens ? undefined : before[model];
    if (earlier?.inputTokens === now.inputTokens && earlier.outputTokens === now.outputTokens) return [];
    const counts = Object.entries(now).map(([name, count = 0]) => [
      name,
      Math.max(0, count - (earlier?.[name as keyof typeof now] ?? 0)),
    ]);
    return [[model, Object.fromEntries(counts)]];
  });
  return UsageByModel.parse(Object.fromEntries(grown));
}
