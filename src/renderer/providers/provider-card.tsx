import { type ReactNode, useState } from 'react';
import type { ProviderStatus } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { describeStatus, isUsable } from '../stores/provider-statuses.ts';
import { checkProviders } from '../stores/providers.ts';
import { launchTerminal, openNewTerminal } from '../terminals/actions.ts';
import { Button } from '../ui/button.tsx';
import { Mark } from '../ui/mark.tsx';
import { ErrorText } from '../ui/text.tsx';
import { Moment } from '../ui/time.tsx';
import { attempt } from '../ui/toasts.tsx';
import { AccountTerminal } from './account-terminal.tsx';
import { ProviderFacts, type ProviderView, WithCode } from './provider-facts.tsx';
import { SignInMethods } from './sign-in-methods.tsx';

function StatusMark({ status }: { status: ProviderStatus | undefined }): ReactNode {
  if (!status?.installed) return <Mark state="queued" />;
  if (status.problem) return <Mark state="failed" />;
  return <Mark state={isUsable(status) && !status.paused ? 'succeeded' : 'waiting'} />;
}

function summarize(status: ProviderStatus | undefined): string {
  if (status?.supported && status.problem) return 'could not be checked';
  return status?.paused && isUsable(status) ? 'needs a new sign-in' : describeStatus(status);
}

export function ProviderCard({ info, status, target }: ProviderView): ReactNode {
  const { id: provider, label } = info;
  const [testing, setTesting] = useState(false);
  const starts = status?.supported === true;
  const needsSignIn = status?.signedIn === false || status?.paused;

  function test(): void {
    if (testing) return;
    setTesting(true);
    // A CLI or a key that is new on a target shows only in a fresh login.
    const reconnected = target ? call('targets.test', { name: target }) : Promise.resolve();
    attempt(reconnected.then(() => checkProviders([provider], true, target)).finally(() => setTesting(false)));
  }

  return (
    <section aria-label={label} aria-busy={!status || testing} className="space-y-3 rounded-lg border bg-panel p-3.5">
      <div className="flex items-center gap-2">
        <StatusMark status={status} />
        <h2 className="truncate text-[15px] font-semibold">{label}</h2>
        <output className="flex-1 whitespace-nowrap text-muted">{summarize(testing ? undefined : status)}</output>
        {status && (
          <span className="text-xs whitespace-nowrap text-muted">
            Checked <Moment at={status.checkedAt} />
          </span>
        )}
        {starts && info.canSignIn && (
          <Button
            look={needsSignIn ? 'primary' : 'plain'}
            onClick={() => attempt(launchTerminal({ kind: 'signIn', provider, target }))}
          >
            {status.signedIn ? 'Sign in again' : 'Sign in'}
          </Button>
        )}
        {starts && info.canSignOut && status.signedIn !== false && (
          <Button onClick={() => attempt(launchTerminal({ kind: 'signOut', provider, target }))}>Sign out</Button>
        )}
        {starts && info.hasTerminal && (
          <Button onClick={() => openNewTerminal(provider, target)}>Open terminal…</Button>
        )}
        <Button aria-disabled={testing} onClick={test}>
          Test
        </Button>
      </div>
      {status?.problem &&
        (status.installed ? (
          <ErrorText>
            <WithCode text={status.problem} />
          </ErrorText>
        ) : (
          <p className="wrap-anywhere">
            <WithCode text={status.problem} />
          </p>
        ))}
      {info.notice && <p className="rounded-md bg-ask-wash px-2.5 py-1.5 text-ask wrap-anywhere">{info.notice}</p>}
      <SignInMethods info={info} status={status} target={target} />
      <AccountTerminal provider={provider} target={target} />
      <ProviderFacts info={info} status={status} target={target} />
    </section>
  );
}
