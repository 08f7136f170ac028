import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { DeviceName } from '../../shared/remote.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { ErrorText } from '../ui/text.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { askToPair } from './identity.ts';
import { IS_IOS_TAB } from './notifications.ts';
import { goTo, useRoute } from './route.ts';

function Welcome({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main data-touch className="mx-auto w-full max-w-sm flex-1 space-y-4 overflow-y-auto px-6 pt-[12vh] pb-6">
      <img src="/icon.png" alt="" className="size-16" />
      <h1 className="text-2xl font-semibold">{title}</h1>
      {children}
    </main>
  );
}

export function ConfirmScreen({ digits }: { digits: string }): ReactNode {
  return (
    <Welcome title="Confirm at your computer">
      <p className="text-muted">Belay asks there whether this phone shows:</p>
      <p className="rounded-lg border bg-panel py-5 text-center font-mono text-4xl tracking-widest">{digits}</p>
    </Welcome>
  );
}

export function PairScreen({ notice }: { notice: string | null }): ReactNode {
  const scanned = useRoute(({ name, value }) => (name === 'pair' ? value : ''));
  const [pasted, setPasted] = useState('');
  const [name, setName] = useState(/iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? 'My phone');
  const { busy, error, run } = useAction();

  function pair(event: SyntheticEvent): void {
    event.preventDefault();
    run(async () => {
      const secret = scanned || /#pair=([\w-]+)/.exec(pasted)?.[1];
      if (!secret) throw new Error('That is not a pairing link. Copy the whole of it.');
      const problem = DeviceName.safeParse(name).error?.issues[0]?.message;
      if (problem) throw new Error(problem);
      await askToPair(secret, name);
      goTo('inbox', 'replace');
      location.reload();
    });
  }

  const copyLink = (): void => attempt(navigator.clipboard.writeText(location.href).then(() => announce('Copied')));
  return (
    <Welcome title="Pair with Belay">
      {notice && <ErrorText>{notice}</ErrorText>}
      {!scanned && (
        <p className="text-muted">At your computer open Settings, then Phone, and scan the code or paste its link.</p>
      )}
      {scanned && IS_IOS_TAB && (
        <div className="space-y-2 rounded-lg bg-ask-wash p-3">
          <p>For notifications: copy this link, choose Share and Add to Home Screen, and paste it in that app.</p>
          <Button onClick={copyLink}>Copy the link</Button>
        </div>
      )}
      <form className="space-y-4" onSubmit={pair}>
        {!scanned && (
          <Field label="Pairing link">
            {(id) => (
              <input
                id={id}
                className="field"
                autoComplete="off"
                value={pasted}
                onChange={({ target }) => setPasted(target.value)}
              />
            )}
          </Field>
        )}
        <Field label="This device's name">
          {(id) => (
            <input
              id={id}
              className="field"
              maxLength={40}
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          )}
        </Field>
        {error && <ErrorText>{error}</ErrorText>}
        <Button look="primary" type="submit" className="w-full" disabled={busy}>
          Pair
        </Button>
      </form>
    </Welcome>
  );
}
