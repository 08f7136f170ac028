import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { showScreen } from '../stores/navigation.ts';
import { useProviders } from '../stores/providers.ts';
import { launchTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';

/** One for each provider that a run found signed out, however many runs did. */
export function SignInNotices(): ReactNode {
  const list = useProviders((state) => state.list);
  const paused = useProviders((state) => state.paused);
  return list
    .filter(({ id }) => paused.includes(id))
    .map(({ id, label, canSignIn }) => (
      <div key={id} role="alert" className="flex shrink-0 items-center gap-2 border-b bg-ask-wash px-3.5 py-1.5">
        <KeyRound size={15} className="shrink-0 text-ask" />
        <p className="flex-1">
          {label} is signed out. Its queued runs wait until you sign in, and a message resumes those that failed.
        </p>
        {canSignIn ? (
          <Button onClick={() => attempt(launchTerminal({ kind: 'signIn', provider: id }))}>Sign in to {label}</Button>
        ) : (
          <Button onClick={() => showScreen('providers')}>Open Providers</Button>
        )}
      </div>
    ));
}
