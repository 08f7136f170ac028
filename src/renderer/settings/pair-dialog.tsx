import { type ReactNode, useEffect, useState } from 'react';
import { renderSVG } from 'uqr';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Choice } from '../ui/field.tsx';
import { ErrorText, Risk } from '../ui/text.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';

function Offer({ link }: { link: string }): ReactNode {
  const copy = (): void => attempt(call('desktop.copy', { text: link }).then(() => announce('Copied the link')));
  const image = `data:image/svg+xml,${encodeURIComponent(renderSVG(link, { border: 4 }))}`;
  return (
    <div className="flex items-center gap-5">
      <img src={image} alt="Pairing code" className="size-60 shrink-0 rounded-lg" />
      <div className="min-w-0 space-y-3">
        <p>Scan this with your phone's camera. It works once, for five minutes.</p>
        <p className="font-mono text-xs text-muted wrap-anywhere">{link}</p>
        <Button onClick={copy}>Copy the link</Button>
      </div>
    </div>
  );
}

function Asking({ name, digits, onClose }: { name: string; digits: string; onClose(): void }): ReactNode {
  const [cardsOnly, setCardsOnly] = useState(false);
  const { error, run } = useAction();
  return (
    <div className="space-y-3">
      <p className="wrap-anywhere">“{name}” asks to pair. Does your phone show these digits?</p>
      <p className="rounded-lg bg-well py-4 text-center font-mono text-3xl tracking-widest">{digits}</p>
      <Risk>Whoever holds it can read every run, and allow commands on this computer.</Risk>
      <Choice type="checkbox" checked={cardsOnly} onChange={setCardsOnly} hint="It cannot message or start agents.">
        Cards only
      </Choice>
      {error && <ErrorText>{error}</ErrorText>}
      <div className="flex justify-end gap-2 border-t pt-3">
        <Button onClick={onClose}>Refuse</Button>
        <Button look="primary" onClick={() => run(() => call('pairing.confirm', { digits, cardsOnly }).then(onClose))}>
          They match: pair
        </Button>
      </div>
    </div>
  );
}

/** Shows the pairing that is under way, which ends when this is no longer shown. */
export function PairDialog({ onClose }: { onClose(): void }): ReactNode {
  const { value: pairing, error } = useFetched(null, () => call('pairing.get'), { topic: 'remote' });
  useEffect(() => () => attempt(call('pairing.cancel')), []);
  return (
    <Dialog open title="Pair a phone" onClose={onClose}>
      {error && <ErrorText>{error}</ErrorText>}
      {pairing?.state === 'offered' && <Offer link={pairing.link} />}
      {pairing?.state === 'asking' && <Asking name={pairing.name} digits={pairing.digits} onClose={onClose} />}
      {pairing?.state === 'none' && (
        <div className="flex items-center justify-between">
          <p>The code has expired.</p>
          <Button onClick={() => attempt(call('pairing.offer'))}>Make a new one</Button>
        </div>
      )}
    </Dialog>
  );
}
