import { z } from 'zod';
import type { ApprovalRequest, Decision } from '../../../../shared/approval.ts';
import type { CliHome, WatchedRequest } from '../../watcher.ts';
import { answeredInput, denialMessage, subjectOf } from '../cards.ts';
import { mayMatchAskRule } from '../gate.ts';
import type { ToolUse } from '../protocol.ts';
import { readSettingsFiles } from '../settings-files.ts';
import { textField } from '../tool-events.ts';

/** What the CLI gives a `PermissionRequest` hook. */
export const HookInput = z.object({
  session_id: z.string(),
  transcript_path: z.string().optional(),
  cwd: z.string(),
  permission_mode: z.string().optional(),
  agent_id: z.string().optional(),
  agent_type: z.string().optional(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(z.unknown()).nullish(),
});
export type HookInput = z.infer<typeof HookInput>;

const Limits = z.object({
  permissions: z.object({ ask: z.array(z.string()) }).catch({ ask: [] }),
  sandbox: z.object({ enabled: z.boolean() }).catch({ enabled: false }),
});

/** The hook is not told the call's id. */
export function toolOf({ tool_name: name, tool_input: input }: HookInput): ToolUse {
  return { id: '', name, input };
}

export async function describeRequest(
  cli: CliHome,
  folder: string,
  input: HookInput,
): Promise<Omit<WatchedRequest, 'conversation'>> {
  const tool = toolOf(input);
  // A damaged file may forbid anything.
  const files = await readSettingsFiles({ cli, cwd: folder }).catch(() => null);
  const limits = (files ? [files.user, ...files.project] : []).map(({ values }) => Limits.parse(values));
  const subject = await subjectOf(tool, input.cwd, cli.machine.files);
  const askRules = limits.flatMap(({ permissions }) => permissions.ask);
  // The CLI suggests no way to stop asking where one of its own rules, or a safety check, insists on a person.
  const personOnly =
    !files ||
    !input.permission_suggestions?.length ||
    input.permission_mode === 'plan' ||
    (subject.kind === 'command' && mayMatchAskRule(askRules, tool, subject.command));
  const request = { ...subject, reason: textField(tool.input, 'description') || undefined, personOnly };
  const leavesSandbox = Boolean(tool.input.dangerouslyDisableSandbox) || limits.some(({ sandbox }) => sandbox.enabled);
  return { request, leavesSandbox, subAgent: input.agent_id ? (input.agent_type ?? 'Sub-agent') : null };
}

/** Grants this once, and saves nothing to the CLI's settings. */
export function hookOutput(tool: ToolUse, card: ApprovalRequest, answer: Decision): object {
  const decision =
    answer.verdict === 'deny'
      ? { behavior: 'deny', message: denialMessage(answer) }
      : { behavior: 'allow', updatedInput: changedInput(tool, card, answer) };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

/** A question or a plan counts as unanswered unless its input comes back. */
function changedInput(
  tool: ToolUse,
  card: ApprovalRequest,
  answer: Decision & { verdict: 'allow' },
): object | undefined {
  if (card.kind === 'question') return answeredInput(tool, card.questions, answer.answers);
  if (card.kind === 'plan') return tool.input;
  return answer.command === undefined ? undefined : { ...tool.input, command: answer.command };
}
