import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { describeOffer, describeRule, type Trial } from '../../shared/rule.ts';
import { type JsonOption, print, printJson, printTable, warn } from '../print.ts';
import { withHost } from '../with-host.ts';

export function addRuleCommands(program: Command): void {
  const rules = program.command('rules').description('show and try the rules that answer requests');
  rules
    .command('list')
    .description('show the rules, newest first')
    .option('--json', 'print JSON')
    .action(async ({ json }: JsonOption) => {
      const listed = await withHost((call) => call('rules.list'));
      const rows = listed.rules.map((rule) => {
        const hasExpired = rule.expiresAt !== null && rule.expiresAt <= Date.now();
        return [String(rule.id), String(rule.hits), describeRule(rule) + (hasExpired ? ' (expired)' : '')];
      });
      if (json) printJson(listed);
      else if (rows.length === 0) print('There are no rules. Make one with "Always allow" on a card.');
      else printTable([['ID', 'HITS', 'RULE'], ...rows]);
    });

  rules
    .command('try')
    .description('say what would happen to a command under "ask", without running it')
    .argument('[command]', 'in quotes; without it, reads one JSON string a line and prints JSON for each')
    .allowExcessArguments(false)
    .option('-C, --cwd <folder>', "the run's folder; default: this one")
    .option('--json', 'print JSON')
    .action((command: string | undefined, { cwd = '.', json }: JsonOption & { cwd?: string }) =>
      withHost(async (call) => {
        const attempt = (text: string): Promise<Trial> =>
          call('rules.try', { kind: 'command', text, cwd: resolve(cwd) });
        if (command === undefined) return tryLines(attempt);
        const trial = await attempt(command);
        if (json) return printJson(trial);
        print(
          [`${trial.verdict}: ${trial.reason}`, ...trial.offers.map((offer) => `Offer: ${describeOffer(offer)}`)].join(
            '\n',
          ),
        );
      }),
    );
}

/** A line that is no JSON string gets an answer too, so that the others stay in step with their input. */
async function tryLines(attempt: (text: string) => Promise<Trial>): Promise<void> {
  if (process.stdin.isTTY) throw new Error('give a command, as in: belay rules try "npm test"');
  let number = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    number++;
    if (line.trim() === '') continue;
    const text = stringIn(line.trim());
    const reason = `Line ${number} is not a JSON string, such as "npm test".`;
    if (text === undefined) {
      warn(reason);
      process.exitCode = 1;
    }
    printJson(text === undefined ? { verdict: 'ask', reason, offers: [] } : await attempt(text), 0);
  }
}

function stringIn(line: string): string | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}
