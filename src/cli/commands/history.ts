import { createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ConversationRef } from '../../shared/api/history.ts';
import type { Call } from '../../shared/api/index.ts';
import type { StoredEvent } from '../../shared/event.ts';
import { type Conversation, ExportFormat, type IndexStatus } from '../../shared/history.ts';
import { RUN_STATUSES, type RunStatus } from '../../shared/run-status.ts';
import { joinLines, OutputWriter } from '../../shared/transcript/output.ts';
import { describeCost, totalTokens } from '../../shared/usage.ts';
import { type JsonOption, print, printJson, warn, wholeNumber } from '../print.ts';
import { withHost } from '../with-host.ts';

interface Place extends JsonOption {
  provider?: string;
  project?: string;
}

interface SearchFlags extends Place {
  status?: RunStatus;
  since?: number;
  until?: number;
  limit: number;
  offset: number;
}

const CONVERSATION = "the number that search shows, the CLI's own conversation id, or run:ID";

export function addHistoryCommands(program: Command): void {
  const history = program.command('history').description('past conversations with every agent, also outside Belay');
  const command = (name: string, description: string): Command =>
    history
      .command(name)
      .description(description)
      .option('-p, --provider <id>', 'only this provider')
      .option('-C, --project <folder>', 'only conversations that began in this folder or under it', (path) =>
        resolve(path),
      );

  history
    .command('sync')
    .description('read what the CLIs have written since the last time')
    .option('--json', 'print JSON')
    .action(async ({ json }: JsonOption) => {
      const status = await withHost((call) => call('history.sync'));
      if (json) printJson(status);
      else printStatus(status);
    });

  command('search', 'find conversations, last active first')
    .argument('[query...]', 'words that are all in one message, or a "quoted phrase"; none lists the latest')
    .addOption(new Option('--status <status>', 'only these').choices(RUN_STATUSES))
    .option('--since <day>', 'active on or after this day, as 2026-01-31', (day) => startOfDay(day, 0))
    .option('--until <day>', 'begun on or before this day', (day) => startOfDay(day, 1))
    .option('-n, --limit <count>', 'how many', wholeNumber, 20)
    .option('--offset <count>', 'how many to skip', wholeNumber, 0)
    .option('--json', 'print JSON')
    .action((words: string[], flags: SearchFlags) => withHost((call) => search(call, words.join(' '), flags)));

  command('show', 'print a conversation')
    .argument('<conversation>', CONVERSATION)
    .option('--json', 'print it and its events as JSON')
    .action((given: string, { json, ...place }: Place) => withHost((call) => show(call, refOf(given, place), json)));

  command('export', 'write a conversation and its sub-agents as Markdown or JSON')
    .argument('<conversation>', CONVERSATION)
    .addOption(new Option('--format <format>', 'the format').choices(ExportFormat.options).default('markdown'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('-o, --output <file>', 'a new file to write, in place of printing')
    .action((given: string, { format, output, provider, project }: Place & { format: ExportFormat; output?: string }) =>
      withHost(async (call) => {
        const { id } = await call('history.get', refOf(given, { provider, project }));
        await write(exportParts(call, id, format, project), output);
      }),
    );
}

function startOfDay(text: string, daysLater: number): number {
  const day = new Date(`${text}T00:00`);
  if (!/^\d{4}-\d\d-\d\d$/.test(text) || day.getDate() !== Number(text.slice(8))) {
    throw new InvalidArgumentError('Give a day as 2026-01-31.');
  }
  return day.setDate(day.getDate() + daysLater);
}

function refOf(given: string, place: Place): ConversationRef {
  const [, isRun, number] = /^(run:|#)?([1-9]\d{0,14})$/.exec(given) ?? [];
  if (!number) return { ...place, conversationId: given };
  return isRun ? { ...place, runId: Number(number) } : { ...place, id: Number(number) };
}

function printStatus({ conversations, diskBytes, damagedLines, damagedFiles, damaged }: IndexStatus): void {
  print(`${conversations} conversations, ${(diskBytes / 1e6).toFixed(1)} MB on disk.`);
  if (damagedFiles > 0) print(`${damagedFiles} files could not be read in full; ${damagedLines} lines were skipped.`);
  for (const { path, lines, problem } of damaged) print(`  ${path}: ${problem ?? `${lines} damaged lines`}`);
}

function headline({ id, provider, updatedAt, title }: Conversation): string {
  // The Swedish locale prints local time as `2026-01-31 14:05`.
  return `${id}  ${provider}  ${new Date(updatedAt).toLocaleString('sv').slice(0, 16)}  ${title}`;
}

async function search(call: Call, query: string, { json, ...filter }: SearchFlags): Promise<void> {
  const found = query.trim()
    ? await call('history.search', { ...filter, query })
    : await call('history.list', filter).then(({ conversations, total }) => ({
        hits: conversations.map((each) => ({ ...each, snippet: '', highlights: [], seq: null })),
        more: filter.offset + conversations.length < total,
      }));
  const { progress, problem } = await call('history.status');
  if (problem) warn(`the results may be out of date. ${problem}`);
  else if (progress)
    warn(
      `still indexing, at file ${progress.doneFiles} of ${progress.totalFiles}. "belay history sync" waits for the rest.`,
    );
  if (json) return printJson(found);
  if (found.hits.length === 0) print('No conversations found.');
  for (const hit of found.hits) print([headline(hit), hit.cwd, hit.snippet].filter(Boolean).join('\n    '));
  if (found.more) print(`There are more: add --offset ${filter.offset + found.hits.length}.`);
}

async function show(call: Call, ref: ConversationRef, json: boolean | undefined): Promise<void> {
  const found = await call('history.get', ref);
  async function* pages(): AsyncGenerator<StoredEvent[]> {
    for (let after = 0; after < found.lastSeq; ) {
      const page = await call('history.events', { id: found.id, project: ref.project, after });
      yield page;
      after = page.at(-1)?.seq ?? found.lastSeq;
    }
  }
  if (json) return printJson({ ...found, events: (await Array.fromAsync(pages())).flat() });

  const { resume } = found;
  print(headline(found));
  print(
    [found.cwd, found.model, found.status, `${totalTokens(found.usage)} tokens`, describeCost(found.usage)]
      .filter(Boolean)
      .join(', '),
  );
  if (resume.possible) {
    const where = found.target === null ? 'in that folder' : `with that folder on ${found.target}`;
    print(`To resume, ${where}: belay run -p ${resume.provider} --conversation ${resume.conversationId}`);
  } else print(resume.reason);
  for (const { id, title } of found.subAgents) print(`Sub-agent ${id}: ${title}`);
  print('');
  const writer = new OutputWriter();
  for await (const page of pages()) {
    const lines = page.flatMap((stored) => [...writer.add(stored), ...writer.end()]);
    if (lines.length > 0) print(joinLines(lines));
  }
}

async function* exportParts(call: Call, id: number, format: ExportFormat, project?: string): AsyncGenerator<string> {
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const part: { text: string; next: string | null } = await call('history.export', { id, format, project, cursor });
    yield part.text;
    cursor = part.next;
  }
}

async function write(parts: AsyncIterable<string>, path: string | undefined): Promise<void> {
  if (path === undefined) return pipeline(parts, process.stdout, { end: false });
  try {
    await pipeline(parts, createWriteStream(path, { flags: 'wx', mode: 0o600 }));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? new Error(`${path} exists. Name a new file.`) : error;
  }
}
