import type { ReactNode } from 'react';
import { onMachine } from '../../shared/target.ts';
import { showProviders } from '../stores/navigation.ts';
import { useProviders } from '../stores/providers.ts';
import { launchTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';

interface SignInButtonProps {
  provider: string;
  target: string | undefined;
  /** Whether the button says whose sign-in it is. */
  named?: boolean;
}

/** Where Belay cannot start the CLI's sign-in, it leads to the provider's card, which says how. */
export function SignInButton({ provider, target, named }: SignInButtonProps): ReactNode {
  const info = useProviders(({ list }) => list.find(({ id }) => id === provider));
  function signIn(): void {
    if (info?.canSignIn) attempt(launchTerminal({ kind: 'signIn', provider, target }));
    else showProviders(target);
  }
  const whose = named ? ` to ${info?.label}${onMachine({ target })}` : '';
  return <Button onClick={signIn}>{info?.canSignIn ? `Sign in${whose}` : 'Open Providers'}</Button>;
}
