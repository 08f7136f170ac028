import { randomUUID } from 'node:crypto';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import { attachmentsOf, type Message as RunMessage, textOf } from '../../../shared/message.ts';
import type { AgentProcess, Cli, Environment } from '../../machines/process/cli.ts';
import { startupFailure } from './failures.ts';
import { OlderMessages } from './older-messages.ts';
import { CliRequest, ControlMessage, type Message, parseMessage } from './protocol.ts';

export const STREAM_JSON = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];

export interface Listener {
  message(message: Message): void;
  /** Returns the reply. `withdrawn` aborts when the CLI no longer waits for one. */
  request(request: CliRequest, withdrawn: AbortSignal): Promise<object>;
}

/** Claude Code's control protocol: requests in both directions, among the messages of a conversation. */
export class Connection {
  listener: Listener | null = null;
  older = new OlderMessages();
  /** Settles when the process has gone. */
  readonly ended: Promise<unknown>;
  private readonly child: AgentProcess;
  private readonly sent = new Map<string, PromiseWithResolvers<unknown>>();
  private readonly received = new Map<string, AbortController>();
  private readonly broken = Promise.withResolvers<FailureError>();

  constructor(cli: Cli, args: string[], env?: Environment) {
    this.child = cli.spawn([...STREAM_JSON, ...args], { env });
    this.ended = this.child.exited;
    this.child.onMessage((line) => this.receive(line));
    this.child.onStderr((line) => {
      if (line.includes('root/sudo')) this.broken.resolve(startupFailure('bypass_root', line));
    });
    void this.child.exited.then(({ code, signal, stderr }) => {
      const ending = `Claude Code ${cli.version} ended early (${signal ?? `exit code ${code}`}). ${stderr}`;
      this.broken.resolve(new FailureError('crash', ending.trim()));
    });
  }

  request(subtype: string, fields: object = {}): Promise<unknown> {
    const id = randomUUID();
    const reply = Promise.withResolvers<unknown>();
    this.sent.set(id, reply);
    void this.broken.promise.then(reply.reject);
    this.child.send({ type: 'control_request', request_id: id, request: { subtype, ...fields } });
    return reply.promise;
  }

  /** Unless `literal`, the CLI runs a leading /command and attaches any @path, even from outside the project. */
  prompt(uuid: string, message: RunMessage, literal: boolean): void {
    const text = textOf(message);
    const media = attachmentsOf(message).map(({ kind, mediaType, content: data }) => ({
      type: kind === 'image' ? 'image' : 'document',
      source: { type: 'base64', media_type: mediaType, data },
    }));
    const content = media.length === 0 ? text : [...media, ...(text ? [{ type: 'text', text }] : [])];
    // A prompt that is marked as literal loses the list of skills, so only one that the CLI would interpret is marked.
    const composed = literal && /^\s*[/!#]|@/.test(text);
    this.child.send({ type: 'user', uuid, client_composed: composed, message: { role: 'user', content } });
  }

  private receive(line: unknown): void {
    const control = ControlMessage.safeParse(line).data;
    if (control?.type === 'control_request') {
      void this.answer(control.request_id, control.request);
    } else if (control?.type === 'control_cancel_request') {
      this.received.get(control.request_id)?.abort();
    } else if (control) {
      const { request_id: id, subtype, response, error } = control.response;
      if (subtype === 'success') this.sent.get(id)?.resolve(response);
      else this.sent.get(id)?.reject(new FailureError('protocol', `Claude Code refused a request: ${error}`));
      this.sent.delete(id);
    } else {
      const parsed = parseMessage(line);
      const message = parsed && this.older.complete(parsed);
      if (message?.type === 'result' && message.startup_failure_reason) {
        this.broken.resolve(startupFailure(message.startup_failure_reason, message.errors?.join(' ') ?? ''));
      }
      if (message) this.listener?.message(message);
    }
  }

  /** Every request gets a reply, or the CLI would wait for ever. It takes an error for a denial. */
  private async answer(id: string, body: unknown): Promise<void> {
    const withdrawal = new AbortController();
    const reply = (fields: object): void => {
      this.received.delete(id);
      if (withdrawal.signal.aborted) return;
      this.child.send({ type: 'control_response', response: { request_id: id, ...fields } });
    };
    this.received.set(id, withdrawal);
    try {
      const request = CliRequest.safeParse(body).data;
      if (!request || !this.listener) throw new Error('Belay does not handle this request');
      reply({ subtype: 'success', response: await this.listener.request(request, withdrawal.signal) });
    } catch (error) {
      reply({ subtype: 'error', error: messageOf(error) });
    }
  }
}
