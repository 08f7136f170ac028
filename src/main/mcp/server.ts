import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  type Tool as ListedTool,
  ListToolsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { z } from 'zod';
import type { Call } from '../../shared/api/index.ts';
import { messageOf } from '../../shared/failure.ts';
import { clip, oneLine } from '../../shared/text.ts';
import { VERSION } from '../../shared/version.ts';
import type { CallShare } from '../callers/call-share.ts';
import type { Hello, Peer, PeerHandler } from '../callers/peer.ts';
import { ANTIGRAVITY_TOOLS } from './antigravity-tools.ts';
import { BELAY_TOOLS } from './belay-tools.ts';
import type { Reply, Tool, ToolContext, ToolSet } from './tool.ts';
import { PeerTransport } from './transport.ts';

const TOOL_SETS: Record<Hello['tools'], ToolSet> = { belay: BELAY_TOOLS, antigravity: ANTIGRAVITY_TOOLS };

// Shared by all connections: building these is most of what a bridge's start would cost.
const jsonSchemaValidator = new AjvJsonSchemaValidator();
const listings = new Map<Tool, ListedTool>();

export interface McpHost {
  share: CallShare;
  introduced(clientName: string): void;
  callAs(clientName: string, signal: AbortSignal): Call;
}

export function serveMcp(peer: Peer, host: McpHost): PeerHandler {
  const { instructions, tools } = TOOL_SETS[peer.hello.tools];
  const server = new Server(
    { name: 'belay', title: 'Belay', version: VERSION },
    // The host never sends `listChanged`. The bridge does, when it reconnects to a host of another version.
    { capabilities: { tools: { listChanged: true } }, instructions, jsonSchemaValidator },
  );
  const clientName = (): string => oneLine(server.getClientVersion()?.name ?? '', 60) || 'an MCP client';
  server.oninitialized = () => {
    server.oninitialized = undefined;
    // The notification can overtake the request when a client sends both at once.
    setImmediate(() => host.introduced(clientName()));
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(listingOf) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const progressToken = params._meta?.progressToken;
    const signal = AbortSignal.any([peer.signal, extra.signal]);
    let progress = 0;
    const context: ToolContext = {
      call: host.callAs(clientName(), signal),
      cwd: peer.hello.cwd,
      defaults: peer.hello.defaults,
      signal,
      progress(message) {
        if (progressToken === undefined) return;
        const notice = { progressToken, progress: ++progress, message };
        extra.sendNotification({ method: 'notifications/progress', params: notice }).catch(() => {});
      },
    };
    try {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool)
        throw new Error(`There is no tool "${params.name}". Use one of: ${tools.map(({ name }) => name).join(', ')}.`);
      const run = (): Promise<Reply> => {
        if (extra.signal.aborted || peer.isGone()) throw new Error('Nobody waits for this reply any more.');
        return tool.run(params.arguments ?? {}, context);
      };
      return resultOf(await host.share.counted(tool.heavy ? () => host.share.oneAtATime(run) : run));
    } catch (error) {
      return resultOf({ data: { error: clip(messageOf(error), 4000) }, isError: true });
    }
  });

  const transport = new PeerTransport(peer);
  void server.connect(transport);
  return transport;
}

/** Some clients show the model only the text and others only the structure, so each is whole. */
function resultOf({ data, isError = false }: Reply): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data, isError };
}

function listingOf(tool: Tool): ListedTool {
  let listing = listings.get(tool);
  if (!listing) {
    const { $schema: _dialect, ...schema } = z.toJSONSchema(tool.input, {
      io: 'input',
      // Some model APIs reject a whole request over a pattern with Unicode classes.
      override: ({ jsonSchema }) => delete jsonSchema.pattern,
    });
    const { name, description, annotations } = tool;
    listing = { name, description, annotations, inputSchema: schema as ListedTool['inputSchema'] };
    listings.set(tool, listing);
  }
  return listing;
}
