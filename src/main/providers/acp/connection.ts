import type { AnyMessage, ClientApp } from '@agentclientprotocol/sdk';
import type { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { VERSION } from '../../../shared/version.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpLaunch } from './descriptor.ts';
import { AgentError, classifyError, toAcpError } from './errors.ts';
import { type AuthMethod, Initialized, type Update, UpdateNotification } from './protocol.ts';

const PROTOCOL_VERSION = 1;
/** Without a deadline, an agent that prompts for a sign-in on stdout would keep its run starting for ever. */
export const INITIALIZE_DEADLINE_MS = 60_000;

export interface AcpConnection {
  /** What the agent calls itself. */
  agentName: string | undefined;
  capabilities: Initialized['agentCapabilities'];
  authMethods: AuthMethod[];
  /** An error from the agent, or an answer of the wrong shape, rejects with `FailureError`. */
  request<T>(method: string, params: object, answer: z.ZodType<T>): Promise<T>;
  notify(method: string, params: object): Promise<void>;
  /** Resolves once a request has been answered with no update in between. */
  untilQuiet(): Promise<void>;
  close(): void;
  /** Resolves when the process has gone. */
  kill(): Promise<unknown>;
  /** Fails the open request and ends the process now, for an agent that cannot be relied on to stop when told to. */
  terminate(reason: FailureError): void;
}

interface Receivers {
  /** Answers the agent's requests. Any other, such as `fs/write_text_file`, gets "method not found". */
  app?: ClientApp;
  onUpdate?(sessionId: string, update: Update): void;
}

/** The SDK is imported on first use, because building its schemas would slow every start of Belay. */
export function loadSdk(): Promise<typeof import('@agentclientprotocol/sdk')> {
  return import('@agentclientprotocol/sdk');
}

/** Starts the agent and shakes hands. The host ends the process. */
export async function connect(cli: Cli, launch: AcpLaunch, receivers: Receivers = {}): Promise<AcpConnection> {
  const { label } = launch;
  // Before any wait, since a spare goes to the first process that a session starts, and its sandbox starts one too.
  const child = cli.spawn(launch.args, { env: launch.env });
  if (launch.onStderr) child.onStderr(launch.onStderr);
  const { client, RequestError } = await loadSdk();

  let reading = true;
  let updates = 0;
  const readable = new ReadableStream<AnyMessage>({
    start(queue) {
      child.onMessage((message) => {
        if (!reading) return;
        // The SDK takes one message per event-loop task, so a flood of updates would pile up in its queue.
        const notification = UpdateNotification.safeParse(message).data;
        if (!notification) return queue.enqueue(message as AnyMessage);
        updates += 1;
        receivers.onUpdate?.(notification.params.sessionId, notification.params.update);
      });
      void child.exited.then(() => reading && queue.close());
    },
    cancel() {
      reading = false;
    },
  });
  const writable = new WritableStream<AnyMessage>({ write: (message) => void child.send(message) });
  const connection = (receivers.app ?? client({ name: 'belay' })).connect({ readable, writable });

  async function request<T>(method: string, params: object, answer: z.ZodType<T>): Promise<T> {
    const result = await connection.agent.request(method, params).catch(async (error: unknown) => {
      if (error instanceof RequestError) throw new AgentError(classifyError(toAcpError(method, error), launch));
      if (error instanceof FailureError) throw error;
      const { code, signal, stderr } = await child.exited;
      throw new FailureError('crash', `${label} exited (${signal ?? code}) during ${method}. ${stderr}`.trim());
    });
    const parsed = answer.safeParse(result ?? {});
    if (parsed.success) return parsed.data;
    throw new FailureError(
      'protocol',
      `${label} gave an invalid answer to ${method}. Belay cannot read its “${parsed.error.issues[0]?.path.join('.') || 'result'}”.`,
    );
  }

  const deadline = setTimeout(() => {
    const remedy = 'Start it in a terminal to see whether it waits for a sign-in, and check that it speaks ACP.';
    const silence = `${label} did not answer within ${INITIALIZE_DEADLINE_MS / 1000} s.`;
    connection.close(new FailureError('protocol', `${silence} ${remedy}`));
  }, INITIALIZE_DEADLINE_MS);
  const hello = {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: 'belay', version: VERSION },
    clientCapabilities: { elicitation: { form: {} }, auth: { terminal: true } },
  };
  const agent = await request('initialize', hello, Initialized).finally(() => clearTimeout(deadline));
  if (agent.protocolVersion !== PROTOCOL_VERSION) {
    const versions = `${label} speaks ACP version ${agent.protocolVersion}, and Belay version ${PROTOCOL_VERSION}.`;
    throw new FailureError('unsupported', `${versions} Use a release of it that speaks the same.`);
  }

  return {
    agentName: agent.agentInfo?.name,
    capabilities: agent.agentCapabilities,
    authMethods: agent.authMethods,
    request,
    async untilQuiet() {
      for (let seen = -1; seen !== updates; ) {
        seen = updates;
        // No agent has this method, and its refusal is all that is wanted.
        await connection.agent.request('_belay/ping', {}).catch(() => {});
      }
    },
    // Sending fails only if the agent has exited, which the open request reports.
    notify: (method, params) => connection.agent.notify(method, params).catch(() => {}),
    close: () => connection.close(new FailureError('stopped', 'The run was stopped.')),
    kill() {
      child.kill('SIGKILL');
      return child.exited;
    },
    terminate(reason) {
      connection.close(reason);
      child.kill('SIGTERM');
    },
  };
}
