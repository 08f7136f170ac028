import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { addStep, type Conversation, generated, newConversation } from './conversation.ts';
import { log, since, write } from './machine.ts';
import { type Launch, runHooks, type ToolCall, wouldPrompt } from './permissions.ts';
import { CALL_TOKENS } from './tokens.ts';

export type Outcome = { output: string; exitCode?: number } | { error: string };

export interface Step {
  index: number;
  call: ToolCall;
  /** Set on a sub-agent's step. */
  childId?: string;
}

/** How a transport shows a turn. */
export interface Wire {
  text(index: number, piece: string): void;
  modelCallDone(index: number): void;
  toolStarted(step: Step): void;
  toolEnded(step: Step, outcome: Outcome): void;
  launched(step: Step, childId: string): void;
  /** Asks whoever there is to ask. */
  permit(step: Step): Promise<boolean>;
}

export interface Turn {
  launch: Launch;
  conversation: Conversation;
  wire: Wire;
  signal: AbortSignal;
  /** Logged with each model request. */
  details: object;
}

export class ModelError extends Error {}
export class PrintTimeout extends Error {}

const SCRIPT = /^(say|run|escape|write|edit|read|question|delegate|abandon|slow|fail|empty|timeout): ?(.*)$/gm;
const STATUS_NAMES: Record<string, string> = { 401: 'UNAUTHENTICATED', 429: 'RESOURCE_EXHAUSTED', 500: 'INTERNAL' };

/**
 * Follows each line of the prompt that is a script. Beside the common ones there are `escape: COMMAND` (outside the
 * sandbox), `edit: PATH OLD NEW`, `read: PATH`, `question: TEXT`, `delegate: SCRIPT`, `abandon: SCRIPT` (a sub-agent
 * that is killed), `empty:` and `timeout:`. A prompt without one repeats the conversation's last script.
 */
export async function runTurn(turn: Turn, prompt: string, isChild = false) {
  const { conversation } = turn;
  conversation.history.push(prompt);
  conversation.turns++;
  const script = conversation.history.map((text) => [...text.matchAll(SCRIPT)]).findLast((lines) => lines.length > 0);
  let last: Outcome | undefined;
  for (const [, verb = '', rest = ''] of script ?? []) {
    log('requests', { body: { ...turn.details, history: conversation.history } });
    if (verb === 'say') return reply(turn, rest, isChild);
    if (verb === 'empty') return reply(turn, '', isChild);
    if (verb === 'fail') {
      addStep(conversation, 'SYSTEM', 'ERROR_MESSAGE');
      throw new ModelError(`Error ${rest}, Message: scripted, Status: ${STATUS_NAMES[rest] ?? 'UNKNOWN'}, Details: []`);
    }
    if (verb === 'slow' || verb === 'timeout') {
      turn.wire.text(conversation.steps, 'Working on it');
      if (verb === 'timeout') throw new PrintTimeout();
      await setTimeout(Number(rest) * 1000, undefined, { signal: turn.signal });
      return reply(turn, '.', isChild);
    }
    const call = toolCall(turn.launch, verb, rest);
    modelCall(turn, isChild, { tool_calls: [{ name: call.name, args: call.args }] });
    const index = conversation.steps++;
    last = await useTool(turn, { index, call, childId: isChild ? conversation.id : undefined }, verb);
    const result = 'error' in last ? { status: 'ERROR', error: last.error } : { content: last.output };
    addStep(conversation, 'MODEL', 'GENERIC', { step_index: index, ...result });
    turn.signal.throwIfAborted();
  }
  reply(turn, last && 'error' in last ? `It did not work: ${last.error}` : 'Done.', isChild);
}

function modelCall({ conversation, wire }: Turn, isChild: boolean, row: object) {
  conversation.calls++;
  const { input, cached, output } = CALL_TOKENS;
  const tokens = since('1.5.0') && { input_tokens: input, cache_read_tokens: cached, output_tokens: output };
  const index = addStep(conversation, 'MODEL', 'PLANNER_RESPONSE', { ...row, ...tokens });
  if (!isChild) wire.modelCallDone(index);
}

function reply(turn: Turn, text: string, isChild: boolean) {
  for (const piece of isChild ? [] : (text.match(/.{1,8}/gsu) ?? [])) turn.wire.text(turn.conversation.steps, piece);
  turn.conversation.history.push(JSON.stringify(text));
  modelCall(turn, isChild, { content: text });
}

function toolCall({ roots }: Launch, verb: string, rest: string): ToolCall {
  const [first = '', ...words] = rest.split(' ');
  const target = resolve(roots[0] ?? '', first);
  const renamed = since('1.5.0');
  const file = (action: ToolCall['action'], name: string, args: object) => ({
    action,
    target,
    name,
    args: { ...args },
  });
  switch (verb) {
    case 'run':
    case 'escape': {
      // With several roots, a command can start in the one that sorts first.
      const args = { CommandLine: rest, Cwd: roots.toSorted()[0], ...(verb === 'escape' && { BypassSandbox: true }) };
      return { action: 'command', target: rest, name: 'run_command', args };
    }
    case 'write':
      return renamed
        ? file('write_file', 'write_file', { Path: target, Content: `${words.join(' ')}\n`, Overwrite: true })
        : file('write_file', 'write_to_file', { TargetFile: target, CodeContent: `${words.join(' ')}\n` });
    case 'edit':
      return renamed
        ? file('write_file', 'edit_file', { Path: target, Target: words[0], Replacement: words[1] })
        : file('write_file', 'replace_file_content', {
            TargetFile: target,
            TargetContent: words[0],
            ReplacementContent: words[1],
          });
    case 'read':
      return renamed
        ? file('read_file', 'read_file', { Path: target })
        : file('read_file', 'view_file', { AbsolutePath: target });
    case 'question': {
      const questions = [{ question: rest, options: ['Small', 'Large'], is_multi_select: false }];
      return { target: '', name: 'ask_question', args: { questions } };
    }
    default: {
      const child = { Prompt: rest, Role: 'Helper', TypeName: 'self' };
      return { target: rest, name: 'invoke_subagent', args: renamed ? child : { Subagents: [child] } };
    }
  }
}

async function useTool(turn: Turn, step: Step, verb: string): Promise<Outcome> {
  const { launch, conversation, wire } = turn;
  wire.toolStarted(step);
  const payload = { conversationId: conversation.id, stepIdx: step.index, workspacePaths: launch.roots };
  const hook = await runHooks(launch, step.call, payload);
  let outcome: Outcome;
  if (hook.decision === 'deny') outcome = { error: `tool call denied by pre-tool hook: ${hook.reason}` };
  else if (hook.decision === 'broken') outcome = { error: `${hook.reason}` };
  else if (wouldPrompt(launch, step.call, hook.decision === 'auto_approve') && !(await wire.permit(step))) {
    outcome = { error: 'User denied permission' };
  } else if (step.call.name === 'invoke_subagent') return delegate(turn, step, verb === 'abandon');
  else outcome = await perform({ ...step.call, args: { ...step.call.args, ...hook.overwrite } }, turn.signal);
  wire.toolEnded(step, outcome);
  return outcome;
}

async function perform({ action, target, args }: ToolCall, signal: AbortSignal): Promise<Outcome> {
  if (!action) return { output: 'User Skipped' };
  if (action === 'command') {
    return new Promise((done) => {
      execFile('sh', ['-c', target], { cwd: String(args.Cwd), signal }, (error, stdout, stderr) =>
        done({ output: (stdout + stderr).replaceAll('\n', '\r\n'), exitCode: Number(error?.code ?? 0) }),
      );
    });
  }
  if (action === 'read_file') return { output: `${readFileSync(target).length} bytes` };
  const old = args.Target ?? args.TargetContent;
  const added = String(args.Content ?? args.CodeContent ?? args.Replacement ?? args.ReplacementContent);
  write(target, old ? readFileSync(target, 'utf8').replace(String(old), added) : added);
  return { output: '' };
}

/** The call is complete as soon as the child starts; the turn then stays open until the child has stopped. */
async function delegate(turn: Turn, step: Step, killed: boolean): Promise<Outcome> {
  const child = newConversation();
  const describe = (state: string) =>
    write(
      join(generated(turn.conversation.id), 'subagents', `${child.id}.json`),
      JSON.stringify({ conversationId: child.id, subagentDescriptor: { typeName: 'self', role: 'Helper' }, state }),
    );
  describe('SUBAGENT_STATE_ALIVE');
  addStep(child, 'USER_EXPLICIT', 'USER_INPUT', { content: `<USER_REQUEST>\n${step.call.target}\n</USER_REQUEST>` });
  turn.wire.launched(step, child.id);
  if (killed) describe('SUBAGENT_STATE_KILLED');
  else {
    await runTurn({ ...turn, conversation: child }, step.call.target, true).catch((error) => {
      if (!(error instanceof ModelError)) throw error;
    });
  }
  return { output: '' };
}
