import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { DEFAULT_REMOTE_PORT, type Device, RemoteSettings } from '../../../shared/remote.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { changeSetting } from '../../stores/settings.ts';
import { Button } from '../../ui/button.tsx';
import { Choice } from '../../ui/field.tsx';
import { Risk } from '../../ui/text.tsx';
import { Moment } from '../../ui/time.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { type Action, useAction } from '../../ui/use-action.ts';
import { PairDialog } from '../pair-dialog.tsx';
import { Panel, type SectionProps, Setting } from '../setting.tsx';

function TurnOn({ action: { busy, run } }: { action: Action }): ReactNode {
  const hasTailscale = useFetched(null, () => call('remote.hasTailscale'), { onReturn: true }).value;
  const [url, setUrl] = useState('');
  function save(event: SyntheticEvent): void {
    event.preventDefault();
    run(async () => {
      const { data, error } = RemoteSettings.safeParse({ url: url.trim() });
      if (error) throw new Error(error.issues[0]?.message);
      await changeSetting('remote', () => data);
    });
  }
  return (
    <>
      <div className="flex items-center gap-3">
        <Button look="primary" disabled={!hasTailscale || busy} onClick={() => run(() => call('remote.useTailscale'))}>
          Set up with Tailscale
        </Button>
        <p className="text-xs text-muted">
          {hasTailscale === false
            ? 'Tailscale is not installed.'
            : 'Runs “tailscale serve” while Belay runs. Only your own tailnet can reach it.'}
        </p>
      </div>
      <p className="pt-1 text-xs text-muted">
        Or give the address of your own HTTPS proxy, which forwards to 127.0.0.1:{DEFAULT_REMOTE_PORT}.
      </p>
      <form className="flex gap-2" onSubmit={save}>
        <input
          aria-label="Your proxy's address"
          placeholder="https://belay.example.com"
          className="field"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
        <Button type="submit">Turn on</Button>
      </form>
    </>
  );
}

function DeviceRow({ device }: { device: Device }): ReactNode {
  const { id, name, cardsOnly, pairedAt, lastSeenAt, notifies, pushProblem } = device;
  return (
    <li aria-label={name} className="flex items-center gap-4 p-3.5">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">{name}</p>
        <p className="text-xs text-muted">
          {lastSeenAt ? 'Seen' : 'Paired'} <Moment at={lastSeenAt ?? pairedAt} /> · notifications{' '}
          {notifies ? 'on' : 'off'}
        </p>
        {pushProblem && <Risk>The last notification failed. {pushProblem}</Risk>}
      </div>
      <Choice
        type="checkbox"
        checked={cardsOnly}
        onChange={(on) => attempt(call('remote.limit', { id, cardsOnly: on }))}
      >
        Cards only
      </Choice>
      <Button isDestructive onClick={() => attempt(call('remote.revoke', { id }))}>
        Revoke
      </Button>
    </li>
  );
}

export function PhoneSection({ values: { remote } }: SectionProps): ReactNode {
  const refresh = { topic: 'remote', version: remote, onReturn: true } as const;
  const { value: status, error } = useFetched(null, () => call('remote.status'), refresh);
  const action = useAction();
  const [isPairing, setPairing] = useState(false);
  return (
    <>
      <Panel>
        <Setting
          name="remote"
          label="Remote access"
          hint="Answer cards and follow agents from a paired phone. Belay listens on this computer only, behind an HTTPS front of your own."
          error={action.error ?? error ?? status?.problem ?? undefined}
          control={remote && <Button onClick={() => action.run(() => call('remote.turnOff'))}>Turn off</Button>}
        >
          {remote ? (
            <div className="flex items-center justify-between gap-3">
              <p className="min-w-0 font-mono text-xs wrap-anywhere">
                {remote.url} → 127.0.0.1:{remote.port}
              </p>
              <Button
                look="primary"
                onClick={() => action.run(() => call('pairing.offer').then(() => setPairing(true)))}
              >
                Pair a phone…
              </Button>
            </div>
          ) : (
            <TurnOn action={action} />
          )}
        </Setting>
      </Panel>
      <ul aria-label="Paired devices" className="divide-y rounded-lg border bg-panel empty:hidden">
        {status?.devices.map((device) => (
          <DeviceRow key={device.id} device={device} />
        ))}
      </ul>
      {isPairing && <PairDialog onClose={() => setPairing(false)} />}
    </>
  );
}
