import { type Failure, FailureError } from '../../../shared/failure.ts';
import type { Result } from './protocol.ts';

const SIGN_IN_ERRORS = ['authentication_failed', 'oauth_org_not_allowed', 'cloud_credential_error'];

export const STOPPED: Failure = { kind: 'stopped', message: 'The turn was stopped.' };

export function signedOut(detail: string): Failure {
  const remedy = 'Sign in on the Providers screen or with "claude auth login", or check ANTHROPIC_API_KEY.';
  return { kind: 'signed-out', message: `Claude Code is not signed in (${detail}). ${remedy}` };
}

export function startupFailure(reason: string, detail: string): FailureError {
  switch (reason) {
    case 'resume_target_not_found':
      return new FailureError(
        'conversation',
        `${detail}. Claude Code deletes conversations after 30 days by default. Start a new run.`,
      );
    case 'session_held_by_background':
      return new FailureError('conversation', detail);
    case 'sandbox_required_unavailable':
      return new FailureError(
        'unsupported',
        `Claude Code cannot work unasked, because its sandbox is unavailable. On Linux install bubblewrap and socat, or use approvals "ask". ${detail}`,
      );
    case 'bypass_root':
      return new FailureError(
        'unsupported',
        'Claude Code will not work unasked without a sandbox as root. Run Belay as an ordinary user, or use approvals "ask".',
      );
    case 'gateway_signin_required':
    case 'org_signin_ended':
      return new FailureError('signed-out', signedOut(detail).message);
    default:
      return new FailureError('other', `Claude Code could not start (${reason}). ${detail}`);
  }
}

/** What the messages before a result said of its cause. */
export interface Clues {
  /** The `error` of the main agent's last message. */
  error?: string;
  /** Epoch ms. */
  resetsAt?: number;
}

/** `null` for a turn that went well. A failed model call still has the subtype `success`. */
export function resultFailure(result: Result, { error = '', resetsAt }: Clues): Failure | null {
  if (result.terminal_reason?.startsWith('aborted')) return STOPPED;
  if (result.subtype === 'success' && !result.is_error) return null;
  const detail = result.result || result.errors?.join(' ') || result.terminal_reason || result.subtype;
  const status = result.api_error_status;
  if (result.api_error === 'no_credential' || status === 401 || SIGN_IN_ERRORS.includes(error))
    return signedOut(detail);
  if (status === 429 || error === 'rate_limit' || error === 'billing_error') {
    const message = `Claude Code has reached a limit (${detail}). Try again later, or use another provider.`;
    return { kind: 'quota', message, resetsAt };
  }
  if ((status ?? 0) >= 500 || error === 'server_error' || error === 'overloaded') {
    const message = `Claude Code could not reach its model (${detail}). Check the connection, then send the message again.`;
    return { kind: 'network', message };
  }
  return { kind: 'other', message: `Claude Code failed: ${detail}` };
}
