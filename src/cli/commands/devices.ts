import type { Command } from 'commander';
import { renderANSI } from 'uqr';
import type { Call } from '../../shared/api/index.ts';
import type { Device } from '../../shared/remote.ts';
import { confirm } from '../confirm.ts';
import { type JsonOption, print, printJson, printTable, warn } from '../print.ts';
import { withHost } from '../with-host.ts';

interface PairOptions {
  tailscale?: boolean;
  cardsOnly?: boolean;
}

async function pair(call: Call, { tailscale, cardsOnly = false }: PairOptions): Promise<void> {
  if (tailscale) await call('remote.useTailscale');
  let pairing = await call('pairing.offer');
  if (pairing.state === 'offered') {
    // In black and white whatever the terminal's colours, which `print` would strip.
    console.log(renderANSI(pairing.link, { border: 2 }));
    print(`Scan this with your phone within five minutes, or open:\n${pairing.link}`);
  }
  for (let seen = { remote: -1 }; pairing.state === 'offered'; pairing = await call('pairing.get')) {
    seen = { remote: (await call('host.watch', seen)).remote };
  }
  if (pairing.state !== 'asking') throw new Error('The code has expired. Nothing was paired.');
  const { name, digits } = pairing;
  if (!(await confirm(`“${name}” asks to pair. Does it show ${digits}?`))) {
    await call('pairing.cancel');
    throw new Error('Nothing was paired.');
  }
  await call('pairing.confirm', { digits, cardsOnly });
  print(`Paired “${name}”.`);
}

function rowOf({ id, name, cardsOnly, notifies, pairedAt }: Device): string[] {
  const may = cardsOnly ? 'answer' : 'answer, message, start';
  return [id, name, may, notifies ? 'on' : 'off', new Date(pairedAt).toLocaleDateString()];
}

export function addDeviceCommands(program: Command): void {
  program
    .command('pair')
    .description('pair a phone with a windowless host; needs an interactive terminal')
    .option('--tailscale', 'first set up remote access through "tailscale serve"')
    .option('--cards-only', 'it can answer and stop, but not message or start agents')
    .action((options: PairOptions) => withHost((call) => pair(call, options)));

  program
    .command('devices')
    .description('list the paired devices')
    .option('--revoke <id>', 'first unpair this one, at once')
    .option('--json', 'print JSON')
    .action(({ json, revoke }: JsonOption & { revoke?: string }) =>
      withHost(async (call) => {
        if (revoke !== undefined) await call('remote.revoke', { id: revoke });
        const status = await call('remote.status');
        if (json) return printJson(status);
        const { url, problem, devices } = status;
        print(url ? `Remote access is on at ${url}` : (problem ?? 'Remote access is off.'));
        if (devices.length === 0) return print('No device is paired.');
        printTable([['ID', 'NAME', 'MAY', 'NOTIFICATIONS', 'PAIRED'], ...devices.map(rowOf)]);
        for (const { name, pushProblem } of devices)
          if (pushProblem) warn(`“${name}” was not notified. ${pushProblem}`);
      }),
    );
}
