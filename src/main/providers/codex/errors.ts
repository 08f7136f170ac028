import { JSONRPCErrorCode } from 'json-rpc-2.0';
import { z } from 'zod';
import { type Failure, FailureError } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { ProcessExit } from '../../machines/process/cli.ts';
import { parseJson } from '../records/reader.ts';

export const SIGN_IN = 'Sign in on the Providers screen, or run `codex login`.';

export const TurnError = z.object({
  message: z.string(),
  additionalDetails: z.string().nullish(),
  /** A name, or an object whose one key is the name. */
  codexErrorInfo: z
    .union([z.string(), z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }))])
    .nullish()
    .catch(null),
});
export type TurnError = z.infer<typeof TurnError>;

const QUOTA = /^(usage|rate|\w+Spend)LimitExceeded$/;
const NETWORK = /^(httpConnectionFailed|response\w+|internalServerError|serverOverloaded)$/;
const UNREACHABLE = /stream disconnected|error sending request|connection failed|timed out/i;

/** The API's own shape, and that of ChatGPT's backend. */
const RefusalBody = z.union([
  z.object({ error: z.object({ message: z.string().min(1) }) }).transform(({ error }) => error.message),
  z.object({ detail: z.string().min(1) }).transform(({ detail }) => detail),
]);

/** For a bad request, Codex passes on the server's whole reply. */
function sentenceIn(message: string): string {
  return RefusalBody.safeParse(parseJson(message)).data ?? message;
}

export function describeError({ message, additionalDetails }: TurnError): string {
  return additionalDetails ? `${sentenceIn(message)} (${additionalDetails})` : sentenceIn(message);
}

/** `resetsAt` is when the spent quota comes back, if Codex has said. */
export function turnFailure(error: TurnError, resetsAt?: number): Failure {
  const info = error.codexErrorInfo ?? 'other';
  const [name = 'other', detail] = typeof info === 'string' ? [info] : (Object.entries(info)[0] ?? []);
  const status = detail?.httpStatusCode;
  const said = `Codex: ${describeError(error).replace(/\.?\s*$/, '.')}`;

  if (name === 'unauthorized' || status === 401) return { kind: 'signed-out', message: `${said} ${SIGN_IN}` };
  if (error.message.startsWith('Missing environment variable')) {
    return { kind: 'signed-out', message: `${said} Set it, and add its name to passEnv in Settings.` };
  }
  if (QUOTA.test(name) || status === 429 || status === 402) {
    const remedy = resetsAt ? `It resets at ${new Date(resetsAt).toISOString()}.` : 'Wait, or use another provider.';
    return { kind: 'quota', message: `${said} ${remedy}`, ...(resetsAt && { resetsAt }) };
  }
  const refused = typeof status === 'number' && status >= 400 && status < 500;
  if (!refused && (NETWORK.test(name) || UNREACHABLE.test(error.message))) {
    return { kind: 'network', message: `${said} Check the connection, then send a message to go on.` };
  }
  return { kind: 'other', message: said };
}

/** Codex gives nearly every refusal one code, so the text decides. */
export function requestFailure(
  version: string | null,
  method: string,
  { code, message }: { code: number; message: string },
): FailureError {
  const said = oneLine(message, 400);
  if (/already has an active writer/.test(message)) {
    return new FailureError('conversation', 'Another Codex process has this conversation open. Close it there first.');
  }
  if (/no rollout found|invalid (session|thread) id|thread not (loaded|found)|is archived/.test(message)) {
    return new FailureError('conversation', `Codex cannot open this conversation (${said}). Start a new run.`);
  }
  if (code === JSONRPCErrorCode.MethodNotFound || /^Invalid request:|requires experimentalApi/.test(message)) {
    const cause = said.replace(/, expected one of.*/, '');
    return new FailureError(
      'unsupported',
      `Codex ${version} does not accept ${method} as Belay sends it (${cause}). Upgrade Belay and Codex.`,
    );
  }
  return new FailureError('other', `Codex ${version} refused ${method}: ${said}`);
}

export function exitFailure(version: string | null, { code, signal, stderr }: ProcessExit): FailureError {
  const flag = /(?:unrecognized subcommand|unexpected argument) '([^']+)'/.exec(stderr)?.[1];
  return flag
    ? new FailureError('unsupported', `Codex ${version} does not accept ${flag}. Upgrade Belay and Codex.`)
    : new FailureError('crash', `Codex ${version} ended with ${signal ?? `status ${code}`}. ${stderr}`.trim());
}
