import type { Command } from 'commander';
import type { Call } from '../../shared/api/index.ts';
import type { WatchChange } from '../../shared/api/watch.ts';
import { type ChangeOptions, describeEdit, requireConsent } from '../consent.ts';
import { print, printJson, printTable } from '../print.ts';
import { withHost } from '../with-host.ts';

async function list(call: Call, { json }: ChangeOptions): Promise<void> {
  const [providers, conversations] = await Promise.all([call('watch.status'), call('watch.conversations')]);
  if (json) return printJson({ providers, conversations });
  const openIn = (provider: string): number => conversations.filter((each) => each.provider === provider).length;
  printTable([
    ['PROVIDER', 'STATE'],
    ...providers.map(({ provider, isOn }) => [provider, isOn ? `watched, ${openIn(provider)} open` : 'not watched']),
  ]);
  for (const { provider, problem } of providers) if (problem) print(`\n${provider}: ${problem}`);
  print('\nRun "belay watch PROVIDER" to see the change and make it.');
}

async function change(call: Call, request: WatchChange, options: ChangeOptions): Promise<void> {
  const preview = await call('watch.preview', request);
  const { summary, edit, fingerprint } = preview;
  if (summary) await requireConsent(edit ? `${summary}\n\n${describeEdit(edit)}` : summary, preview, options);
  const result = await call('watch.apply', { ...request, fingerprint });
  if (options.json) return printJson({ ...result, edit });
  if (result.backup) print(`Backup: ${result.backup}`);
  print(result.message);
}

export function addWatchCommands(program: Command): void {
  function add(name: string, description: string, provider: string): Command {
    return program
      .command(name)
      .description(description)
      .argument(provider, 'an agent CLI')
      .option('-y, --yes', 'make the change without asking')
      .option('--json', 'print JSON');
  }

  add('watch', 'show a CLI in your own terminals in Belay, or list what is watched', '[provider]').action(
    (provider: string | undefined, options: ChangeOptions) =>
      withHost((call) => (provider ? change(call, { provider, action: 'watch' }, options) : list(call, options))),
  );
  add('unwatch', 'stop watching a CLI', '<provider>').action((provider: string, options: ChangeOptions) =>
    withHost((call) => change(call, { provider, action: 'unwatch' }, options)),
  );
}
