import { createInterface } from 'node:readline';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import type { SubAgentState } from '../../../shared/run.ts';
import type { Environment } from '../../machines/process/cli.ts';
import type { AcpControl, Receiver } from '../acp/descriptor.ts';
import { lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import type { Server } from './server.ts';

const OPTIONS = [
  { optionId: 'once', name: 'Allow once', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];
/** By tool or permission, as OpenCode's own ACP server gives them. */
const KINDS = new Map([
  ...[['bash', 'execute'] as const, ['read', 'read'] as const, ['webfetch', 'fetch'] as const],
  ...['edit', 'write', 'apply_patch'].map((tool) => [tool, 'edit'] as const),
  ...['grep', 'glob'].map((tool) => [tool, 'search'] as const),
]);
const STATUSES = { pending: 'pending', running: 'in_progress', completed: 'completed', error: 'failed' } as const;

const text = lenient(z.string());
const fields = z.record(z.string(), z.unknown()).catch({});
const ToolPart = z.object({
  type: z.literal('tool'),
  sessionID: z.string(),
  callID: z.string(),
  tool: z.string(),
  state: z.object({
    status: z.enum(['pending', 'running', 'completed', 'error']),
    input: fields,
    metadata: fields,
    output: text,
    error: text,
  }),
});
type ToolPart = z.infer<typeof ToolPart>;
/** A prompt has no time, and a reply that is still being written has no end. */
const FinishedText = z.object({
  type: z.literal('text'),
  sessionID: z.string(),
  id: z.string(),
  text: z.string(),
  time: z.object({ end: z.number() }),
});
const Asked = z.object({
  id: z.string(),
  sessionID: z.string(),
  permission: z.string(),
  metadata: fields,
  tool: lenient(z.object({ callID: z.string() })),
});
const ServerEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('server.connected') }),
  z.object({ type: z.literal('permission.asked'), properties: Asked }),
  z.object({
    type: z.literal('message.part.updated'),
    properties: z.object({ part: z.discriminatedUnion('type', [ToolPart, FinishedText]) }),
  }),
]);
const Task = z.object({ description: text, subagent_type: text });

/**
 * Over ACP, OpenCode says nothing of a sub-agent, whose requests would wait for ever. Its HTTP API has them, so they
 * are read there and handed to the session as ACP would have sent them.
 */
export class SubAgents {
  readonly env: Environment = {
    // One in the background would outlast its turn.
    OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: 'false',
  };
  readonly #context: Pick<SessionContext, 'cwd' | 'emit'>;
  readonly #server: Server;
  /** By the id that the session knows a call by: the sub-agent that made it. */
  readonly #owners = new Map<string, string>();
  readonly #running = new Set<string>();

  constructor(context: SessionContext, server: Server) {
    this.#context = context;
    this.#server = server;
  }

  ownerOf(toolCallId: string): string | undefined {
    return this.#owners.get(toolCallId);
  }

  /** Resolves once events arrive. They end with the process. */
  async follow(session: AcpControl, receiver: Receiver): Promise<void> {
    const connected = Promise.withResolvers<void>();
    const lose = (cause: unknown): void => {
      const failure = new FailureError('protocol', `Belay lost touch with OpenCode's sub-agents: ${messageOf(cause)}`);
      connected.reject(failure);
      if (this.#running.size > 0) session.terminate(failure);
    };
    const lines = createInterface({ input: await this.#server.send(this.#context.cwd, '/event') });
    lines.on('error', lose).on('close', () => lose('its events ended.'));
    lines.on('line', (line) => {
      // Most lines are pieces of text, which ACP has brought already.
      if (!line.startsWith('data:') || line.includes('"type":"message.part.delta"')) return;
      const event = ServerEvent.safeParse(parse(line.slice('data:'.length))).data;
      if (event?.type === 'server.connected') connected.resolve();
      else if (event?.type === 'message.part.updated') this.#part(event.properties.part, session.sessionId, receiver);
      else if (event && event.properties.sessionID !== session.sessionId)
        this.#ask(event.properties, receiver).catch(lose);
    });
    await connected.promise;
  }

  #part(part: ToolPart | z.infer<typeof FinishedText>, mainId: string, receiver: Receiver): void {
    const { sessionID: agentId } = part;
    if (agentId === mainId) {
      if (part.type === 'tool' && part.tool === 'task') this.#task(part.state);
    } else if (part.type === 'text') {
      if (part.text) this.#context.emit({ type: 'text', id: part.id, text: part.text, agentId });
    } else {
      const { status, input, metadata, output, error } = part.state;
      const said = output ?? error ?? text.parse(metadata.output);
      receiver.update({
        sessionUpdate: status === 'pending' ? 'tool_call' : 'tool_call_update',
        toolCallId: this.#callId(agentId, part.callID),
        status: STATUSES[status],
        kind: KINDS.get(part.tool) ?? 'other',
        title: [part.tool, text.parse(input.filePath ?? input.pattern ?? input.url)].filter(Boolean).join(' '),
        rawInput: input,
        rawOutput: { metadata },
        content: said === undefined ? undefined : [{ type: 'content', content: { type: 'text', text: said } }],
      });
    }
  }

  #task({ status, input, metadata: { sessionId: id }, error = '' }: ToolPart['state']): void {
    if (typeof id !== 'string') return;
    if (status === 'running' && !this.#running.has(id)) {
      this.#running.add(id);
      const { description: name, subagent_type: role } = Task.parse(input);
      this.#context.emit({ type: 'sub-agent', id, state: 'running', name, role });
    } else if ((status === 'completed' || status === 'error') && this.#running.delete(id)) {
      const unfinished: SubAgentState = /abort|cancel/i.test(error) ? 'cancelled' : 'failed';
      this.#context.emit({ type: 'sub-agent', id, state: status === 'completed' ? 'succeeded' : unfinished });
    }
  }

  async #ask({ id, sessionID, permission, metadata, tool }: z.infer<typeof Asked>, receiver: Receiver): Promise<void> {
    const toolCall = {
      toolCallId: this.#callId(sessionID, tool?.callID ?? id),
      kind: KINDS.get(permission) ?? 'other',
      title: permission,
      rawInput: metadata,
    };
    const { outcome } = await receiver.permission({ toolCall, options: OPTIONS }, new AbortController().signal);
    const reply = 'optionId' in outcome ? outcome.optionId : 'reject';
    (await this.#server.send(this.#context.cwd, `/permission/${encodeURIComponent(id)}/reply`, { reply })).resume();
  }

  /** Each sub-agent's model numbers its calls by itself. */
  #callId(agentId: string, callId: string): string {
    const id = `${agentId}:${callId}`;
    this.#owners.set(id, agentId);
    return id;
  }
}
