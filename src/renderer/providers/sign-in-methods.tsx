import { type ReactNode, useState } from 'react';
import type { SignInMethod } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { launchTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import type { ProviderView } from './provider-facts.tsx';

/** The ways to sign in that an agent itself offers. */
export function SignInMethods({ info: { id: provider, label }, status, target }: ProviderView): ReactNode {
  const [isWaiting, setWaiting] = useState(false);
  if (!status?.signInMethods?.length) return null;

  async function signIn({ id: method, terminal }: SignInMethod): Promise<void> {
    if (terminal) return void (await launchTerminal({ kind: 'signIn', provider, target, method }));
    if (isWaiting) return;
    setWaiting(true);
    await call('providers.authenticate', { provider, method, target }).finally(() => setWaiting(false));
    announce(`${label} says that it is signed in`);
  }

  return (
    <fieldset aria-label="Ways to sign in" className="flex flex-wrap items-center gap-2">
      <span className="text-muted">Sign in</span>
      {status.signInMethods.map((method) => (
        <Button
          key={method.id}
          title={method.description ?? undefined}
          aria-disabled={isWaiting && !method.terminal}
          onClick={() => attempt(signIn(method))}
        >
          {method.name}
        </Button>
      ))}
      <output className="text-muted">{isWaiting && `Waiting for ${label}, which may open a browser…`}</output>
    </fieldset>
  );
}
