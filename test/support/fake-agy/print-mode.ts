import { createInterface } from 'node:readline';
import { ModelError, PrintTimeout, runTurn, type Step, type Wire } from './agent.ts';
import { addStep, type Conversation, loadConversation, newConversation } from './conversation.ts';
import { print, since } from './machine.ts';
import { type Launch, permissionMode } from './permissions.ts';
import { CALL_TOKENS } from './tokens.ts';

class SoftDenial extends Error {}

const tokens = (calls: number) => ({
  input_tokens: calls * CALL_TOKENS.input,
  output_tokens: calls * CALL_TOKENS.output,
  thinking_tokens: calls * CALL_TOKENS.thinking,
  cache_read_tokens: calls * CALL_TOKENS.cached,
  total_tokens: calls * (CALL_TOKENS.input + CALL_TOKENS.output),
});

export const envelope = (fields: object, conversation?: Conversation) => ({
  conversation_id: conversation?.id ?? '',
  status: 'error' in fields ? 'ERROR' : 'SUCCESS',
  response: '',
  duration_seconds: 0,
  num_turns: conversation?.turns ?? 0,
  usage: tokens(conversation?.calls ?? 0),
  ...fields,
});

interface Options {
  conversationId?: string;
  slashCommands: boolean;
  details: object;
}

export async function streamSession(launch: Launch, { conversationId, slashCommands, details }: Options) {
  const resumed = conversationId ? loadConversation(conversationId) : undefined;
  if (conversationId && !resumed) console.error(`warning: conversation "${conversationId}" not found`);
  const conversation = resumed ?? newConversation();
  const init = { cwd: launch.roots[0], tools: ['run_command'], permission_mode: permissionMode(launch) };
  print({ event: 'init', conversation_id: conversation.id, init });

  let response = '';
  const step = (step_index: number, state: string, step_type: string, more: object = {}) =>
    print({
      event: 'step_update',
      step_update: { conversation_id: conversation.id, step_index, state, step_type, ...more },
    });
  const finish = (fields: object) =>
    print({ event: 'result', result: envelope({ response, ...fields }, conversation) });
  const reason = (finished_reason: string) => (since('1.4.11') ? { finished_reason } : {});
  const quit = (code: number, fields: object) => {
    finish(fields);
    process.exit(code);
  };
  process.on('SIGINT', () => quit(1, { error: 'interrupted', ...reason('interrupted') }));

  // A child's steps are not in the stream, and the text of an edit is left out.
  const tool = ({ index, call, childId }: Step, state: string, more: object = {}) => {
    const shown = Object.entries(call.args).filter(([key]) => /^(CommandLine|TargetFile|(Absolute)?Path)$/.test(key));
    const tool_info = { name: call.name, parameters: Object.fromEntries(shown), ...more };
    if (!childId) step(index, state, 'tool', { tool_name: call.name, tool_info });
  };
  const wire: Wire = {
    text(index, text_delta) {
      response += text_delta;
      step(index, 'ACTIVE', 'agent_response', { text_delta });
    },
    modelCallDone: (index) => step(index, 'DONE', 'agent_response', { usage: tokens(1) }),
    toolStarted: (started) => tool(started, 'ACTIVE'),
    toolEnded: (ended, outcome) =>
      'error' in outcome
        ? tool(ended, 'ERROR', { error: { type: 'TOOL_ERROR', message: outcome.error } })
        : tool(ended, 'DONE', outcome.output ? { output: outcome.output } : {}),
    launched({ index, childId }, conversation_id) {
      const subagent_info = { subagents: [{ type_name: 'self', role: 'Helper', conversation_id }] };
      if (!childId) step(index, 'DONE', 'subagent', { tool_name: 'invoke_subagent', subagent_info });
    },
    permit(denied) {
      tool(denied, 'DONE');
      throw new SoftDenial(denied.call.action);
    },
  };

  for await (const line of createInterface({ input: process.stdin })) {
    const { event, message } = JSON.parse(line);
    if (!event) quit(1, { error: 'missing event' });
    if (event.startsWith('control_')) quit(2, { error: `${event} is not supported` });
    if (event !== 'user') {
      console.error(`warning: skipped the unknown event "${event}"`);
      continue;
    }
    const prompt: string = Array.isArray(message.content)
      ? message.content.map(({ text }: { text: string }) => text).join('')
      : message.content;
    const command = slashCommands ? /^\/([\w-]+)/.exec(prompt)?.[1] : undefined;
    if (command === 'model') quit(2, { error: '/model is answered by the CLI and cannot start a turn' });
    response = '';
    step(addStep(conversation, 'USER_EXPLICIT', 'USER_INPUT'), 'DONE', 'user_input');
    try {
      const { signal } = new AbortController();
      await runTurn({ launch, conversation, wire, signal, details: { ...details, command } }, prompt);
      finish({});
    } catch (error) {
      if (error instanceof SoftDenial) {
        console.error(`jetski: a tool required the "${error.message}" permission, so it was auto-denied.`);
        const display_name = error.message === 'command' ? 'RunCommand' : 'File';
        finish(since('1.1.27') ? { denied_actions: [{ action: error.message, display_name }] } : {});
      } else if (error instanceof PrintTimeout) {
        if (!since('1.1.28')) quit(1, { error: 'timeout waiting for response' });
        console.error('[agy] print timeout after 5m0s with turn in progress');
        quit(since('1.5.0') ? 3 : 0, reason('print_timeout'));
      } else if (error instanceof ModelError) {
        if (since('1.2.6'))
          console.error(`AGY_ERROR: ${JSON.stringify({ short_error: error.message, retryable: true })}`);
        quit(since('1.2.6') ? 3 : 1, { error: error.message, ...reason('error') });
      } else throw error;
    }
  }
}
