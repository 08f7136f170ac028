import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Peer, PeerHandler } from '../callers/peer.ts';

/** Answering a malformed line costs far more than sending one, so a client gets only this many. */
const MAX_BAD_LINES = 100;

/** MCP over a socket peer. When the client closes its side, the replies that it is owed still go out. */
export class PeerTransport implements Transport, PeerHandler {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #peer: Peer;
  readonly #unanswered = new Set<unknown>();
  #badLines = 0;

  constructor(peer: Peer) {
    this.#peer = peer;
    peer.signal.addEventListener('abort', () => this.#closeIfDone());
    // A client may say all that it has to before the server is loaded. Its messages are handed over first.
    if (peer.signal.aborted) setImmediate(() => this.#closeIfDone());
  }

  async start(): Promise<void> {}

  async send(message: JSONRPCMessage): Promise<void> {
    this.#peer.send(message);
    if ('id' in message && !('method' in message)) this.#unanswered.delete(message.id);
    this.#closeIfDone();
  }

  async close(): Promise<void> {
    this.#peer.end();
    this.onclose?.();
  }

  message(value: unknown): void {
    const message = JSONRPCMessageSchema.safeParse(value).data;
    if (!message) {
      this.#refuse(ErrorCode.InvalidRequest, 'The line is not a JSON-RPC message.');
      return;
    }
    if ('method' in message) {
      if ('id' in message) this.#unanswered.add(message.id);
      else if (message.method === 'notifications/cancelled') this.#unanswered.delete(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  unreadable(problem: string): void {
    this.#refuse(ErrorCode.ParseError, problem);
  }

  #refuse(code: ErrorCode, message: string): void {
    this.#peer.send({ jsonrpc: '2.0', id: null, error: { code, message } });
    if (++this.#badLines === MAX_BAD_LINES) void this.close();
  }

  #closeIfDone(): void {
    if (this.#peer.signal.aborted && this.#unanswered.size === 0) void this.close();
  }
}
