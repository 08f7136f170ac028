import type { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { AcpError, AcpLaunch } from './descriptor.ts';

const AUTH_REQUIRED = -32000;
const METHOD_NOT_FOUND = -32601;
const Details = z.object({ details: z.string() });

/** A model's HTTP status arrives as the code from some agents, and only in the words from others. */
const SIGNED_OUT =
  /\b401\b|unauthori[sz]ed|unauthenticated|auth(entication failed|orization error)|(invalid|incorrect).{0,8}api.?key|api key not valid/i;
const QUOTA = /\b429\b|rate.?limit|quota|resource.exhausted|credit balance|insufficient.(balance|funds|credits)/i;
const NETWORK = /fetch failed|unable to connect|cannot connect|ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT/i;

/** An error that the agent answered with. It keeps the whole failure, `resetsAt` included. */
export class AgentError extends FailureError {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.kind, failure.message);
    this.failure = failure;
  }
}

export function toAcpError(method: string, { code, message, data }: RequestError): AcpError {
  const details = Details.safeParse(data).data?.details;
  return { method, code, data, message: oneLine(details ? `${message}: ${details}` : String(message), 2000) };
}

export function classifyError(error: AcpError, launch: AcpLaunch): Failure {
  const own = launch.classifyError?.(error);
  if (own) return own;
  const { label } = launch;
  const { method, code } = error;
  const said = error.message.replace(/\.$/, '');
  if (code === AUTH_REQUIRED || code === 401 || (method === 'session/prompt' && SIGNED_OUT.test(said))) {
    return { kind: 'signed-out', message: `${label} is not signed in (${said}). ${launch.signInHint}` };
  }
  if (code === METHOD_NOT_FOUND) {
    return {
      kind: 'unsupported',
      message: `${label} does not support ${method}. Upgrade it, or leave the option out.`,
    };
  }
  if (method === 'session/load' || method === 'session/resume') {
    const remedy = 'It may have expired or begun in another folder. Start a new run.';
    return { kind: 'conversation', message: `${label} could not resume the conversation (${said}). ${remedy}` };
  }
  if (code === 429 || QUOTA.test(said)) {
    return { kind: 'quota', message: `${label} has reached a usage limit (${said}). Wait, or pick another model.` };
  }
  if (NETWORK.test(said)) {
    return { kind: 'network', message: `${label} could not reach its model (${said}). Check the network or proxy.` };
  }
  return { kind: 'other', message: `${label} failed: ${said}.` };
}

/** Only `end_turn` is a finished answer. */
export function judgeStopReason(label: string, stopReason: string): Failure | null {
  switch (stopReason) {
    case 'end_turn':
      return null;
    case 'cancelled':
      return { kind: 'stopped', message: 'The turn was stopped.' };
    case 'max_tokens':
      return { kind: 'other', message: `${label} reached its token limit. Split the task, or start a new run.` };
    case 'max_turn_requests':
      return { kind: 'other', message: `${label} stopped at its step limit or in a loop. Send a message to go on.` };
    case 'refusal':
      return { kind: 'other', message: `${label}'s model refused the request. Reword it, or pick another model.` };
    default:
      return { kind: 'protocol', message: `${label} stopped for an unknown reason: ${oneLine(stopReason, 100)}.` };
  }
}
