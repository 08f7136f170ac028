import { createInterface } from 'node:readline';
import { JSONRPCClient, JSONRPCErrorException, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import { ModelError, runTurn, type Step, type Wire } from './agent.ts';
import { addStep, type Conversation, loadConversation, newConversation } from './conversation.ts';
import { FAMILIES, hasCredential, MODELS, print, setup } from './machine.ts';
import type { Launch } from './permissions.ts';
import { CALL_TOKENS } from './tokens.ts';

const KINDS = { command: 'execute', write_file: 'edit', read_file: 'read' };
const MODES = ['default', 'accept-edits', 'plan'];

interface Opening {
  sessionId?: string;
  additionalDirectories?: string[];
  _meta?: { antigravity?: { systemPrompt?: { append?: string } } };
}

export function acpSession(launch: Launch, agent: string | undefined) {
  let requests = 0;
  const client = new JSONRPCClient(print, () => String(++requests));
  const rpc = new JSONRPCServerAndClient(new JSONRPCServer({ errorListener() {} }), client);
  const config: Record<string, string> = { model: 'gemini-3.1-pro', thought_level: 'low', mode: launch.mode };
  let conversation: Conversation;
  let system: string | undefined;
  let running = new AbortController();

  const update = (sessionUpdate: string, fields: object) =>
    rpc.notify('session/update', { sessionId: conversation.id, update: { sessionUpdate, ...fields } });
  const say = (text: string) => update('agent_message_chunk', { content: { type: 'text', text } });
  const choices = (): Record<string, string[]> => ({
    model: Object.keys(FAMILIES),
    thought_level: FAMILIES[config.model ?? '']?.efforts ?? [],
    mode: MODES,
  });
  const configOptions = () =>
    Object.entries(choices()).map(([id, values]) => ({
      id,
      name: id,
      category: id,
      type: 'select',
      currentValue: config[id],
      options: values.map((value) => ({ value, name: value })),
    }));
  function configure(id: string, value: string) {
    if (!choices()[id]?.includes(value)) throw new JSONRPCErrorException(`Unknown ${id} "${value}"`, -32602);
    config[id] = value;
    if (id === 'mode') launch.mode = value;
  }

  function open({ sessionId, additionalDirectories = [], _meta }: Opening) {
    if (!hasCredential) throw new JSONRPCErrorException('Authentication required', -32000);
    const found = sessionId ? loadConversation(sessionId) : newConversation();
    if (!found) throw new JSONRPCErrorException(`Failed to read session ${sessionId}`, -32603);
    conversation = found;
    launch.roots.push(...additionalDirectories);
    system = _meta?.antigravity?.systemPrompt?.append;
    const availableModels = MODELS.map(({ id, label }) => ({ modelId: id, name: label }));
    return {
      sessionId: conversation.id,
      models: { availableModels, currentModelId: 'gemini-3.1-pro-low' },
      modes: { currentModeId: config.mode, availableModes: MODES.map((id) => ({ id, name: id })) },
      configOptions: configOptions(),
    };
  }

  const describe = ({ index, call, childId }: Step, status: string) => ({
    toolCallId: `${childId ? `${childId}:` : ''}call_${index}`,
    name: call.name,
    args: call.args,
    status,
    kind: call.action ? KINDS[call.action] : 'other',
    title: call.action === 'command' ? call.target : `Run ${call.name}`,
    rawInput: call.args,
  });
  const wire: Wire = {
    text: (_index, text) => say(text),
    modelCallDone: () => update('usage_update', { used: 1000, size: 1_048_576 }),
    toolStarted: (step) => update('tool_call', describe(step, 'pending')),
    toolEnded(step, outcome) {
      if ('error' in outcome) return update('tool_call_update', describe(step, 'failed'));
      const { output, exitCode } = outcome;
      const content = [{ type: 'content', content: { type: 'text', text: output } }];
      update('tool_call_update', {
        ...describe(step, 'completed'),
        rawOutput: { output, exit_code: exitCode },
        content,
      });
    },
    launched: (step) => update('tool_call_update', describe(step, 'completed')),
    async permit(step) {
      const options = [
        { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
        { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
      ];
      const request = { sessionId: conversation.id, toolCall: describe(step, 'pending'), options };
      return (await rpc.request('session/request_permission', request)).outcome.optionId === 'allow';
    },
  };

  rpc.addMethod('initialize', () => ({
    protocolVersion: 1,
    agentInfo: { name: 'Antigravity ACP Server', version: setup.version },
    agentCapabilities: {
      loadSession: true,
      sessionCapabilities: { resume: {}, close: {}, list: {}, additionalDirectories: {} },
    },
    authMethods: [{ id: 'oauth-personal', name: 'Log in with Google' }],
  }));
  for (const method of ['new', 'load', 'resume']) rpc.addMethod(`session/${method}`, open);
  rpc.addMethod('session/set_mode', ({ modeId }) => {
    configure('mode', modeId);
    return {};
  });
  rpc.addMethod('session/set_config_option', ({ configId, value }) => {
    configure(configId, value);
    return { configOptions: configOptions() };
  });
  rpc.addMethod('session/cancel', () => running.abort());
  rpc.addMethod('session/prompt', async ({ prompt }: { prompt: { text: string }[] }) => {
    const text = prompt.map((block) => block.text).join('\n');
    const details = { ...config, agent, system, roots: launch.roots, command: /^\/([\w-]+)/.exec(text.trim())?.[1] };
    const callsBefore = conversation.calls;
    running = new AbortController();
    addStep(conversation, 'USER_EXPLICIT', 'USER_INPUT');
    try {
      await runTurn({ launch, conversation, wire, signal: running.signal, details }, text);
    } catch (error) {
      if (running.signal.aborted) return { stopReason: 'cancelled' };
      if (!(error instanceof ModelError)) throw error;
      say(`\n⚠ agent executor error: ${error.message}\n`);
      return { stopReason: 'end_turn' };
    }
    const [calls, { input, cached, output, thinking }] = [conversation.calls - callsBefore, CALL_TOKENS];
    const usage = {
      inputTokens: calls * input,
      outputTokens: calls * output,
      cachedReadTokens: calls * cached,
      thoughtTokens: calls * thinking,
      totalTokens: calls * (input + cached + output),
    };
    return { stopReason: 'end_turn', usage };
  });

  createInterface({ input: process.stdin })
    .on('line', (line) => rpc.receiveAndSend(JSON.parse(line)))
    .on('close', () => process.exit(0));
}
