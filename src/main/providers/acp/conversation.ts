import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { clip } from '../../../shared/text.ts';
import type { SessionContext } from '../provider.ts';
import type { AcpConnection } from './connection.ts';
import type { AcpControl, AcpDescriptor } from './descriptor.ts';
import { SessionState } from './protocol.ts';

const NewSession = SessionState.extend({ sessionId: z.string().min(1) });
const NOUNS = { model: 'model', thought_level: 'effort', mode: 'mode', permissions: 'permission setting' } as const;

/** Makes the conversation, or loads exactly the one that was asked for. */
export async function openConversation(
  connection: AcpConnection,
  { cwd, conversationId }: Pick<SessionContext, 'cwd' | 'conversationId'>,
  { label, sessionParams, beforeResume, afterLoad }: AcpDescriptor,
): Promise<AcpControl> {
  const params = { cwd, mcpServers: [], ...sessionParams };
  if (conversationId === null) {
    const state = await connection.request('session/new', params, NewSession);
    return control(connection, label, state.sessionId, state);
  }

  const { loadSession, sessionCapabilities } = connection.capabilities ?? {};
  if (!sessionCapabilities?.resume && !loadSession) {
    const remedy = 'Start a new run, and keep it open if it needs several turns.';
    throw new FailureError('conversation', `${label} cannot resume a conversation. ${remedy}`);
  }
  await beforeResume?.({
    capabilities: connection.capabilities,
    request: (method, params) => connection.request(method, params, z.unknown()),
  });
  const method = sessionCapabilities?.resume ? 'session/resume' : 'session/load';
  const state = await connection.request(method, { ...params, sessionId: conversationId }, SessionState);
  if ((state.sessionId ?? conversationId) !== conversationId) {
    throw new FailureError('conversation', `${label} does not have conversation ${conversationId}. Start a new run.`);
  }
  await afterLoad?.(connection);
  return control(connection, label, conversationId, state);
}

function control(connection: AcpConnection, label: string, sessionId: string, state: SessionState): AcpControl {
  const send = (method: string, params: object) => connection.request(method, { sessionId, ...params }, SessionState);
  return {
    sessionId,
    agentName: connection.agentName,
    capabilities: connection.capabilities,
    terminate: connection.terminate,
    state,
    request: (method, params) => connection.request(method, { sessionId, ...params }, z.unknown()),
    async select(category, value) {
      const option = state.configOptions?.find((each) => (each.category ?? each.id) === category);
      const offered = option?.options.map((choice) => choice.value) ?? offeredWithoutOptions(state, category);
      if (!offered.includes(value)) {
        const remedy = offered.length > 0 ? `Use one of: ${clip(offered.join(', '), 600)}` : 'Leave it out';
        throw new FailureError('unsupported', `${label} offers no ${NOUNS[category]} "${value}" here. ${remedy}.`);
      }
      if (option) {
        const changed = await send('session/set_config_option', { configId: option.id, value });
        state.configOptions = changed.configOptions ?? state.configOptions;
      } else if (category === 'model') await send('session/set_model', { modelId: value });
      else await send('session/set_mode', { modeId: value });
    },
  };
}

function offeredWithoutOptions({ models, modes }: SessionState, category: keyof typeof NOUNS): string[] {
  if (category === 'model') return models?.availableModels.map((model) => model.modelId) ?? [];
  return category === 'mode' ? (modes?.availableModes.map((mode) => mode.id) ?? []) : [];
}
