import { z } from 'zod';
import type { AgentEvent } from '../../../shared/event.ts';
import { toTodo } from '../todo.ts';
import { describeError, TurnError } from './errors.ts';

type Level = Extract<AgentEvent, { type: 'notice' }>['level'];

const MISLEADING = [
  // On Linux without it, Codex says so at every start and uses its own copy.
  'could not find bubblewrap',
  // This is about Codex's own list of trusted folders, which Belay's replaces for the run.
  'Project-local config, hooks, and exec policies are disabled',
];

const notice = (level: Level, text: string): AgentEvent[] =>
  MISLEADING.some((phrase) => text.includes(phrase)) ? [] : [{ type: 'notice', level, text }];

const Warning = z.object({ message: z.string() }).transform(({ message }) => notice('warning', message));
const Summary = z
  .object({ summary: z.string(), details: z.string().nullish() })
  .transform(({ summary, details }) => notice('warning', details ? `${summary} ${details}` : summary));

/** The notifications that need no memory of earlier ones, by method. */
export const STATELESS = new Map<string, z.ZodType<AgentEvent[]>>(
  Object.entries({
    warning: Warning,
    guardianWarning: Warning,
    configWarning: Summary,
    deprecationNotice: Summary,
    // A final error comes again with the failed turn.
    error: z
      .object({ error: TurnError, willRetry: z.boolean() })
      .transform(({ error, willRetry }) => (willRetry ? notice('retry', describeError(error)) : [])),
    'model/rerouted': z
      .object({ fromModel: z.string(), toModel: z.string() })
      .transform(({ fromModel, toModel }) => notice('warning', `Codex switched from ${fromModel} to ${toModel}.`)),
    'mcpServer/startupStatus/updated': z
      .object({ name: z.string(), error: z.string().nullish() })
      .transform(({ name, error }) => (error ? notice('warning', `MCP server ${name}: ${error}`) : [])),
    'hook/completed': z
      .object({ run: z.object({ status: z.string(), entries: z.array(z.object({ text: z.string() })) }) })
      .transform(({ run }) =>
        run.status === 'completed'
          ? []
          : notice('warning', `A hook ended as ${run.status}. ${run.entries.map(({ text }) => text).join(' ')}`),
      ),
    'turn/plan/updated': z
      .object({ plan: z.array(z.object({ step: z.string(), status: z.string() })) })
      .transform(({ plan }): AgentEvent[] => [
        { type: 'todos', todos: plan.map(({ step, status }) => toTodo(step, status)) },
      ]),
    'item/commandExecution/outputDelta': z
      .object({ itemId: z.string(), delta: z.string() })
      .transform(({ itemId, delta }): AgentEvent[] => [{ type: 'tool-output', id: itemId, text: delta }]),
  }),
);

/** Bookkeeping of Codex's own interfaces, and pieces of what arrives whole later. */
export const ROUTINE = new RegExp(
  `^(${[
    '(thread|account|app|fs|project|skills|remoteControl|mcpServer|model|modelProvider|serverRequest|hook)/.*',
    'turn/(diff/updated|moderationMetadata)',
    'item/(plan/delta|fileChange/.*|mcpToolCall/progress|reasoning/summaryPartAdded)',
    'item/commandExecution/terminalInteraction',
  ].join('|')})$`,
);
