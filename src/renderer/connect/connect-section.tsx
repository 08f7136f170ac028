import { Copy, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ClientStatus } from '../../shared/api/connect.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useHost } from '../stores/host.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { ClientRow } from './client-row.tsx';

function OtherClient(): ReactNode {
  const { value: text, error } = useFetched(null, () => call('connect.snippet'));
  if (!text) return error && <ErrorText>{error}</ErrorText>;
  const copy = (): void => attempt(call('desktop.copy', { text }).then(() => announce('Copied the entry')));
  return (
    <section aria-label="Any other client" className="space-y-2 rounded-lg border bg-panel p-3.5">
      <div className="flex items-start gap-2">
        <div className="flex-1">
          <h3 className="font-medium">Any other client</h3>
          <p className="text-xs text-muted">
            Add this to its MCP configuration. It holds if you move or upgrade Belay.
          </p>
        </div>
        <Button onClick={copy}>
          <Copy size={13} /> Copy
        </Button>
      </div>
      <pre className="rounded-md bg-well p-2.5 text-[12px] leading-4.5 whitespace-pre-wrap wrap-anywhere">{text}</pre>
    </section>
  );
}

function installedFirst(clients: ClientStatus[]): ClientStatus[] {
  return clients.toSorted((a, b) => Number(b.installed) - Number(a.installed));
}

export function ConnectSection(): ReactNode {
  const version = useHost(({ status }) => status?.clients.join('\n'));
  // Nothing watches the clients' files, which people change in other windows.
  const {
    value: clients,
    error,
    reload: list,
  } = useFetched(null, () => call('connect.list').then(installedFirst), { version, onReturn: true });

  return (
    <>
      <div className="flex min-h-6 items-center gap-4 text-xs text-muted">
        <p className="flex-1">Lets an editor or CLI delegate to your agents over MCP. You see each change first.</p>
        <Button look="quiet" onClick={list}>
          <RefreshCw size={12} /> Check again
        </Button>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
      {clients && (
        <>
          <ul aria-label="Clients" className="divide-y rounded-lg border bg-panel">
            {clients.map((client) => (
              <ClientRow key={client.id} client={client} onChanged={list} />
            ))}
          </ul>
          <OtherClient />
        </>
      )}
    </>
  );
}
