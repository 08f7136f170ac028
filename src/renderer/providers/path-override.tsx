import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { messageOf } from '../../shared/failure.ts';
import type { ProviderStatus } from '../../shared/provider.ts';
import { targetNamed } from '../../shared/target.ts';
import { useHost, useShortFolder } from '../stores/host.ts';
import { changeSetting, changeTargets, without } from '../stores/settings.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';

/** Where the CLI is, and a way to name another. */
export function PathOverride({
  provider,
  status,
  target,
}: {
  provider: string;
  status: ProviderStatus | undefined;
  target: string | undefined;
}): ReactNode {
  const override = useHost(
    ({ settings }) =>
      settings && (target ? targetNamed(settings.values.targets, target) : settings.values)?.providerPaths[provider],
  );
  const full = status?.path ?? override ?? '';
  const short = useShortFolder(full);
  const path = target ? full : short;
  const [draft, setDraft] = useState<string>();
  const [error, setError] = useState<string>();

  function edit(text: string | undefined): void {
    setDraft(text);
    setError(undefined);
  }

  async function save(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    // Windows' "Copy as path" adds the quotes.
    const wanted = draft?.trim().replace(/^"(.*)"$/, '$1');
    const change = (paths: Record<string, string>): Record<string, string> =>
      wanted ? { ...paths, [provider]: wanted } : without(paths, provider);
    try {
      if (target) await changeTargets(target, ({ providerPaths }) => ({ providerPaths: change(providerPaths) }));
      else await changeSetting('providerPaths', change);
      edit(undefined);
    } catch (failure) {
      setError(messageOf(failure));
    }
  }

  if (draft === undefined) {
    return (
      <div className="flex items-baseline gap-2">
        {path ? <code className="text-xs">{path}</code> : status && <span className="text-muted">None</span>}
        {override && <span className="text-xs whitespace-nowrap text-muted">set by you</span>}
        <Button look="quiet" className="text-xs underline" onClick={() => edit(override ?? '')}>
          Change path
        </Button>
      </div>
    );
  }
  return (
    <form className="space-y-1.5" onSubmit={save} onKeyDown={({ key }) => key === 'Escape' && edit(undefined)}>
      <div className="flex gap-2">
        <input
          // biome-ignore lint/a11y/noAutofocus: it appears only when the person asks to change the path
          autoFocus
          aria-label="Path of the executable"
          placeholder="The executable's full path, or empty to search PATH"
          spellCheck={false}
          className="field py-1"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <Button type="submit">Save</Button>
        <Button onClick={() => edit(undefined)}>Cancel</Button>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </form>
  );
}
