import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { providerKey } from '../../shared/provider.ts';
import { machineNames, onMachine } from '../../shared/target.ts';
import { useProviders } from '../stores/providers.ts';
import { useTargets } from '../stores/targets.ts';
import { SignInButton } from './sign-in-button.tsx';

/** One for each provider and machine that a run found signed out, however many runs did. */
export function SignInNotices(): ReactNode {
  const list = useProviders((state) => state.list);
  const paused = useProviders((state) => state.paused);
  return [undefined, ...machineNames(useTargets())]
    .flatMap((target) => list.map((info) => ({ ...info, label: info.label + onMachine({ target }), target })))
    .filter(({ id, target }) => paused.includes(providerKey(id, target)))
    .map(({ id, label, target }) => (
      <div
        key={providerKey(id, target)}
        role="alert"
        className="flex shrink-0 items-center gap-2 border-b bg-ask-wash px-3.5 py-1.5"
      >
        <KeyRound size={15} className="shrink-0 text-ask" />
        <p className="flex-1">
          {label} is signed out. Its queued runs wait until you sign in, and a message resumes those that failed.
        </p>
        <SignInButton provider={id} target={target} named />
      </div>
    ));
}
