import type { Failure } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';

export const SIGN_IN_HINT =
  'Sign in on the Providers screen or by running "agy", or set GEMINI_API_KEY and "modelProvider": "gemini" in its settings.json.';

export const STOPPED: Failure = { kind: 'stopped', message: 'The turn was stopped.' };
export const TIMED_OUT: Failure = {
  kind: 'timeout',
  message: 'Antigravity cut the turn short at its own time limit. Send a message to go on.',
};

const AUTH = /authentication (required|failed|expired)|please sign in|unauthenticated|api key not valid|error 401/i;
const QUOTA = /resource.exhausted|quota|rate.?limit|error 429/i;
const NETWORK = /dial tcp|no such host|connection (refused|reset)|network is unreachable|i\/o timeout|tls handshake/i;
const RESETS_IN = /resets? (?:in|after) (?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?/i;

/** The `retryable` flag of `agy` is not read: it is also set on a spent weekly quota. */
export function failureOf(text: string, now: number = Date.now()): Failure {
  const said = oneLine(text, 1000).replace(/\.$/, '');
  if (/print timeout|timeout waiting for response/i.test(said)) return TIMED_OUT;
  if (AUTH.test(said))
    return { kind: 'signed-out', message: `Antigravity is not signed in (${said}). ${SIGN_IN_HINT}` };
  if (QUOTA.test(said)) {
    const [, hours = 0, minutes = 0, seconds = 0] = RESETS_IN.exec(said) ?? [];
    const waitMs = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 1000;
    const message = `Antigravity has reached a usage limit (${said}). Wait, or pick another model.`;
    return { kind: 'quota', message, ...(waitMs > 0 && { resetsAt: now + waitMs }) };
  }
  if (NETWORK.test(said)) {
    return { kind: 'network', message: `Antigravity could not reach Google (${said}). Check the network or proxy.` };
  }
  return { kind: 'other', message: `Antigravity failed: ${said}.` };
}
