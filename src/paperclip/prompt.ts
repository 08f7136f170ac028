import type { AdapterExecutionContext } from '@paperclipai/adapter-utils';
import { z } from 'zod';
import { readInstructions } from '../main/providers/instructions.ts';
import type { Heartbeat } from './heartbeat.ts';

const OPENING =
  'You are {{agent.name}}, agent {{agent.id}} in Paperclip, and this is one heartbeat of your work there.';
const TASK_DUTY =
  'Work on the task below, or else on what is assigned to you. Before you finish, comment on the task with what you did and set its status: done, in_review, or blocked with who must act.';
const API_NOTE =
  'The API of Paperclip is at $PAPERCLIP_API_URL/api. Send "Authorization: Bearer $PAPERCLIP_API_KEY", and with every change "X-Paperclip-Run-Id: $PAPERCLIP_RUN_ID". These variables change with each heartbeat: use them by name, and never print or save the key.';

const Skills = z.array(z.object({ key: z.string(), source: z.string() })).catch([]);
const API_SKILL = 'paperclipai/paperclip/paperclip';

/** Fills `{{a.b}}` in one pass, so that braces inside a value stay text. A path that leads nowhere gives nothing. */
export function fillTemplate(template: string, data: object): string {
  return template.replace(/\{\{\s*([\w.-]+)\s*\}\}/g, (_, path: string) => {
    let value: unknown = data;
    for (const key of path.split('.')) {
      value = typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : null;
    }
    return typeof value === 'string' ? value : value === null ? '' : (JSON.stringify(value) ?? '');
  });
}

export interface PromptOptions {
  template: string | undefined;
  instructionsFile: string | undefined;
  /** Whether the agent can open Paperclip's own files. */
  isLocal: boolean;
}

export function promptOf(
  { agent, runId, context, config, authToken, runtimeTools }: AdapterExecutionContext,
  heartbeat: Heartbeat,
  { template, instructionsFile, isLocal }: PromptOptions,
): string {
  const { id: agentId, companyId } = agent;
  const data = { agent, agentId, companyId, runId, company: { id: companyId }, run: { id: runId }, context };
  const issue = heartbeat.paperclipIssue ?? heartbeat.paperclipWake?.issue;
  const skill = Skills.parse(config.paperclipRuntimeSkills).find(({ key }) => key === API_SKILL);
  // The first line becomes the run's title in Belay.
  const opening = template
    ? [fillTemplate(template, data)]
    : [
        issue?.title && `Task ${[issue.identifier, issue.title].filter(Boolean).join(': ')}`,
        fillTemplate(OPENING, data),
        !heartbeat.conversationMode && TASK_DUTY,
      ];
  return [
    ...opening,
    authToken && API_NOTE,
    isLocal && skill && `The manual of that API is SKILL.md in ${skill.source}.`,
    isLocal && instructionsFile && `Your instructions come from ${instructionsFile}; files they name are beside it.`,
    !isLocal && instructionsFile && `Your standing instructions:\n\n${readInstructions(instructionsFile)}`,
    runtimeTools?.guidance,
    heartbeat.paperclipSessionHandoffMarkdown,
    heartbeat.paperclipTaskMarkdown,
    heartbeat.paperclipWake && `Why Paperclip woke you, as JSON:\n${JSON.stringify(heartbeat.paperclipWake)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
