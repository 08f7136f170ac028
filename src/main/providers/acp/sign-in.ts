import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { SignInMethod } from '../../../shared/provider.ts';
import { withDeadline } from '../../deadline.ts';
import type { AcpConnection } from './connection.ts';
import type { AcpLaunch } from './descriptor.ts';

/** The agent may be waiting for a person in a browser. */
export const SIGN_IN_DEADLINE_MS = 5 * 60_000;

export function signInMethods({ authMethods }: AcpConnection, launch: AcpLaunch): SignInMethod[] {
  return authMethods.map(({ id, name, description, type, args = [], env }) => ({
    id,
    name,
    description: description ?? null,
    ...(type === 'terminal' && { terminal: { args: [...launch.args, ...args], env } }),
  }));
}

/** Only ever with a method that a person chose: it may open a browser, or replace the sign-in that the agent has. */
export async function authenticate(connection: AcpConnection, { label }: AcpLaunch, methodId: string): Promise<void> {
  const offered = connection.authMethods.filter(({ type }) => type !== 'terminal').map(({ id }) => id);
  if (!offered.includes(methodId)) {
    const remedy = offered.length > 0 ? `Use one of: ${offered.join(', ')}.` : 'Sign in from the Providers screen.';
    throw new FailureError('signed-out', `${label} cannot sign in by itself with "${methodId}". ${remedy}`);
  }
  await withDeadline(connection.request('authenticate', { methodId }, z.unknown()), SIGN_IN_DEADLINE_MS, () => {
    throw new FailureError('signed-out', `${label} did not finish signing in within five minutes. Try again.`);
  });
}

/** Some agents want `authenticate` in each process, before its first conversation. */
export async function withSignIn<T>(connection: AcpConnection, launch: AcpLaunch, open: () => Promise<T>): Promise<T> {
  try {
    return await open();
  } catch (error) {
    if (!launch.authMethod || !(error instanceof FailureError) || error.kind !== 'signed-out') throw error;
    await authenticate(connection, launch, launch.authMethod);
    return open();
  }
}
