// A script calls these at every turn. Import nothing that has a schema: to load those would double their time.

import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Input } from '../../shared/api/index.ts';
import { caveatsOf, waitFor } from '../follow.ts';
import { collect, type JsonOption, print, printJson, warn } from '../print.ts';
import { ATTACH, promptFrom } from '../prompt.ts';
import { refOf, withHost } from '../with-host.ts';

interface SendFlags extends JsonOption, Pick<Input<'runs.send'>, 'resend' | 'model' | 'effort'> {
  now?: boolean;
  attach?: string[];
}

export function addTurnCommands(program: Command): void {
  program
    .command('send')
    .description('queue a message for a run, resuming it if it has ended')
    .argument('<run>', 'an id or a name')
    .argument('[text...]', 'the message; read from stdin if left out')
    .option('--now', 'steer the running turn')
    .option('--attach <file>', ATTACH, collect)
    .option('--model <id>', 'another model, from the next turn on')
    .option('--effort <level>', 'another reasoning effort, from the next turn on')
    .option('--resend <id>', 'first send this unsent message again, or "all"; repeatable', collect)
    .option('--json', 'print the run as JSON')
    .action(send);

  program
    .command('wait')
    .description('wait until these runs are idle or have ended; exits 0 only if the last turn of each succeeded')
    .argument('<runs...>', 'ids or names')
    .option('--json', 'print the runs as JSON')
    .action(wait);
}

async function wait(given: string[], { json }: JsonOption): Promise<void> {
  const runs = await withHost(async (call) => {
    const found = await Promise.all(given.map((each) => call('runs.get', refOf(each))));
    return Promise.all(found.map(({ id }) => waitFor(call, id, false)));
  });
  if (json) printJson(runs);
  for (const each of runs) {
    if (!json) print(`#${each.id} ${each.name}: ${each.status}${each.error ? `. ${each.error.message}` : ''}`);
    for (const caveat of caveatsOf(each)) warn(`run ${each.id}: ${caveat}`);
    if (each.interrupted || !['succeeded', 'idle'].includes(each.status)) process.exitCode = 1;
  }
}

async function send(given: string, words: string[], flags: SendFlags): Promise<void> {
  const prompt = words.length === 0 && flags.resend ? undefined : await promptFrom(words, `belay send ${given}`);
  const sent = await withHost(async (call) => {
    const { id, messages } = await call('runs.get', refOf(given));
    const unsent = messages.filter(({ state }) => state === 'unsent').map((message) => message.id);
    if (flags.resend && unsent.length === 0) throw new Error(`run ${id} has no unsent message.`);
    const { model, effort, attach, now } = flags;
    const resend = flags.resend?.includes('all') ? unsent : flags.resend;
    const attachments = attach?.map((path) => resolve(path));
    return call('runs.send', { id, prompt, resend, attachments, model, effort, when: now ? 'now' : 'next' });
  });
  if (flags.json) printJson(sent);
  else print(`#${sent.id} ${sent.name}: ${sent.status}`);
}
