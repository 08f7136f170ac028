import { type ReactNode, useEffect } from 'react';
import type { ProviderInfo } from '../../shared/provider.ts';
import { isAccountTerminal } from '../../shared/terminal.ts';
import { AccountTerminal } from '../providers/account-terminal.tsx';
import { closeNewAgent, showProviders } from '../stores/navigation.ts';
import { startTerminal, useTerminals } from '../stores/terminals.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { focusPrompt } from './focus-prompt.ts';

/** The CLI's own sign-in, in the dialog, so that the person goes on from where they were. */
export function SignInStep({ info, target }: { info: ProviderInfo; target: string | undefined }): ReactNode {
  const provider = info.id;
  const terminal = useTerminals(({ list }) =>
    list.find((each) => each.provider === provider && each.target === target && isAccountTerminal(each)),
  );
  const isUnderWay = terminal !== undefined && !terminal.exit;
  useEffect(() => (isUnderWay ? focusPrompt : undefined), [isUnderWay]);

  function signIn(): void {
    if (info.canSignIn) {
      attempt(startTerminal({ kind: 'signIn', provider, target }));
    } else {
      // Its card says how.
      closeNewAgent();
      showProviders(target);
    }
  }

  return (
    <>
      {!isUnderWay && (
        <div className="flex items-center gap-2 rounded-md bg-ask-wash py-1.5 pr-1.5 pl-2.5">
          <p className="flex-1 text-ask">{info.label} is signed out.</p>
          <Button onClick={signIn}>{info.canSignIn ? 'Sign in' : 'Open Providers'}</Button>
        </div>
      )}
      {terminal?.exit?.code !== 0 && <AccountTerminal provider={provider} target={target} inNewAgent />}
    </>
  );
}
