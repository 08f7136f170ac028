import { z } from 'zod';
import type { ApprovalSubject, Question, Shell } from '../../../shared/approval.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { mcpToolOf } from './own-rules.ts';
import type { ToolInput, ToolUse } from './protocol.ts';
import { describeTool, editedPath, textField, toolChanges } from './tool-events.ts';

const Questions = z.array(
  z.object({
    question: z.string(),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
    multiSelect: z.boolean().default(false),
  }),
);

const SHELLS: Record<string, Shell | undefined> = { Bash: 'bash', PowerShell: 'powershell' };

/** What a card shows of a call. */
export async function subjectOf(tool: ToolUse, cwd: string, files: Files): Promise<ApprovalSubject> {
  if (tool.name === 'ExitPlanMode') return { kind: 'plan', plan: textField(tool.input, 'plan') };
  if (tool.name === 'AskUserQuestion') {
    const questions = Questions.parse(tool.input.questions).map(({ question, options, multiSelect }, index) => ({
      id: String(index),
      text: question,
      options,
      multiple: multiSelect,
      freeText: true,
    }));
    return { kind: 'question', questions };
  }
  const { kind, title } = describeTool(tool);
  if (kind === 'run') {
    const shell = SHELLS[tool.name];
    return { kind: 'command', command: title, shell, cwd, outsideSandbox: true, editable: true };
  }
  const edited = editedPath(tool, cwd);
  if (edited) {
    const real = await files.realPath(edited);
    const changes = toolChanges(tool, cwd, real ? await readText(files, real) : undefined);
    // The card names the file that will change, not a link to it.
    if (changes.length > 0) return { kind: 'edit', changes: changes.map((it) => ({ ...it, path: real ?? edited })) };
  }
  const { server, tool: name } = mcpToolOf(tool.name) ?? {};
  return {
    kind: 'tool',
    tool: tool.name,
    input: JSON.stringify(tool.input, null, 2),
    ...(server && name && { mcp: { server, tool: name } }),
    ...(tool.name === 'WebFetch' && { url: title }),
  };
}

export function denialMessage({ message = '' }: { message?: string }): string {
  return `The user denied this. ${message}`.trim();
}

/** `answers` is by question id, whereas the CLI wants them by each question's text. */
export function answeredInput(tool: ToolUse, questions: Question[], answers: Record<string, string[]> = {}): ToolInput {
  const answered = questions.flatMap(({ id, text }) => (answers[id]?.length ? [[text, answers[id].join(', ')]] : []));
  return { ...tool.input, answers: Object.fromEntries(answered) };
}
