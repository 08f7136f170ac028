// Times are CPU time, which other load disturbs least, except for the wait for an approval.
import { strict as assert } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { Db } from '../src/main/history/db.ts';
import { search } from '../src/main/history/search.ts';
import type { Call } from '../src/shared/api/index.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { COMMON_WORD, RARE, writeCorpus, writeHugeFile } from './history/corpus.ts';
import { meteredHost } from './history/metered-host.ts';
import { type Figure, interleavedMedians, median, percentile, ratioOf, timed } from './measure.ts';

const CORPUS_BYTES = 300e6;
const HUGE_FILE_MB = 1000;
const PAGE = 50;
/** A shared core's speed changes by half from second to second, so both sides are timed over about as long. */
const PARSING_REPEATS = 8;

type Host = Awaited<ReturnType<typeof meteredHost>>;
type Cost = Awaited<ReturnType<Host['cost']>>;

async function inWorld<Result>(work: (world: World) => Promise<Result>) {
  const world = makeWorld();
  try {
    return await work(world);
  } finally {
    await world.dispose();
  }
}

const corpusFolders = (world: World) => ['.claude', '.codex'].map((name) => join(world.home, name));

function cpuMs(work: () => void, repeats = 1) {
  const before = process.cpuUsage();
  for (let done = 0; done < repeats; done++) work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / repeats;
}

function readAndParse(world: World) {
  const paths = corpusFolders(world).flatMap((cwd) => globSync('**/*.jsonl', { cwd }).map((path) => join(cwd, path)));
  for (const path of paths) {
    const bytes = readFileSync(path);
    for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
      JSON.parse(bytes.toString('utf8', start, end));
    }
  }
}

function ripgrep(world: World, word: string) {
  const script = 'TIMEFORMAT="%3U %3S"; time rg -i -F -c "$@"';
  const { status, stderr } = spawnSync('bash', ['-c', script, 'bash', word, ...corpusFolders(world)], {
    encoding: 'utf8',
  });
  assert.equal(status, 0, stderr);
  return stderr.split(' ').reduce((sum, seconds) => sum + 1000 * Number(seconds), 0);
}

function indexAll({ call, cost }: Host, conversations: number) {
  return cost(async () => {
    assert.partialDeepStrictEqual(await call('history.sync'), { conversations, damagedFiles: 0, problem: null });
  });
}

/** The search itself is timed here, on the host's database. The way to its thread and back is given beside it. */
async function searchFigure(world: World, host: Host, kind: string, query: string, hits: number, atLeast: number) {
  const db = new Db(new DatabaseSync(join(world.dataFolder, 'history.db'), { readOnly: true }));
  const request = { query, typing: false, offset: 0, limit: PAGE };
  const { ours, overSocket, theirs } = await interleavedMedians(9, {
    ours: async () => cpuMs(() => assert.equal(search(db, request).hits.length, hits), 200),
    overSocket: async () => (await host.cost(() => host.call('history.search', request), 200)).cpuMs,
    theirs: async () => ripgrep(world, query),
  });
  db.raw.close();
  const beside = `A search for ${hits} hits with snippets (${overSocket.toPrecision(2)} ms through the socket)`;
  return { measure: `\`rg -i -F -c\` for a ${kind} word`, beside, ...ratioOf(theirs, ours), target: { atLeast } };
}

async function atNormalSize(world: World): Promise<{ figures: Figure[]; first: Cost }> {
  const conversations = writeCorpus(world, CORPUS_BYTES);
  const peaks: number[] = [];
  const { indexing, parsing } = await interleavedMedians(9, {
    parsing: async () => cpuMs(() => readAndParse(world), PARSING_REPEATS),
    async indexing() {
      rmSync(world.dataFolder, { recursive: true, force: true });
      const host = await meteredHost(world);
      const cost = await indexAll(host, conversations);
      await host.stop();
      peaks.push(cost.peakMb);
      return cost.cpuMs;
    },
  });

  const host = await meteredHost(world);
  const { unchanged } = await interleavedMedians(9, {
    unchanged: async () => (await indexAll(host, conversations)).cpuMs,
  });
  const beside = 'Reading and parsing it';
  const figures = [
    { measure: 'First indexing of 300 MB', beside, ...ratioOf(indexing, parsing), target: { atMost: 10 } },
    { measure: 'A sync with no change', beside, ...ratioOf(unchanged, parsing), target: { atMost: 0.05 } },
    await searchFigure(world, host, 'rare', RARE.word, RARE.conversations, 100),
    await searchFigure(world, host, 'common', COMMON_WORD, PAGE, 10),
  ];
  return { figures, first: { cpuMs: indexing, peakMb: median(peaks) } };
}

/** A message to an agent, its card, the answer, and its events read as a pane reads them. */
async function approvalRound(call: Call, id: number) {
  let after = (await call('runs.send', { id, prompt: 'run: true' })).lastSeq;
  for (let ended = false; !ended; ) {
    for (const { seq, event } of await call('runs.events', { id, after, wait: true })) {
      after = seq;
      ended ||= event.type === 'turn-end';
      if (event.type !== 'approval') continue;
      await call('approvals.decide', { id: event.approvalId, decision: { verdict: 'deny' } });
    }
  }
}

async function atTenTimes(world: World, first: Cost): Promise<Figure[]> {
  const conversations = writeCorpus(world, 10 * CORPUS_BYTES);
  const alone = await meteredHost(world);
  const large = await indexAll(alone, conversations);
  await alone.stop();

  // Once more for the approvals, whose own CPU time must not count as indexing.
  rmSync(world.dataFolder, { recursive: true });
  installPuppet(world);
  const host = await meteredHost(world);
  const { call } = host;
  const { id } = await call('runs.start', { provider: PUPPET, cwd: world.project, prompt: 'say: hi', keepOpen: true });
  await call('runs.wait', { id, timeoutMs: 60_000 });
  async function slowRound(goOn: (count: number) => boolean) {
    const times: number[] = [];
    while (goOn(times.length)) times.push(await sleep(250).then(() => timed(() => approvalRound(call, id))));
    return percentile(times, 0.95);
  }

  let indexing = true;
  const [, busy] = await Promise.all([
    indexAll(host, conversations + 1).finally(() => {
      indexing = false;
    }),
    slowRound(() => indexing),
  ]);
  const calm = await slowRound((count) => count < 40);
  const beside = 'The same for 300 MB';
  return [
    { measure: 'First indexing of 3 GB', beside, ...ratioOf(large.cpuMs, first.cpuMs), target: { atMost: 12 } },
    { measure: 'Its peak memory', beside, ...ratioOf(large.peakMb, first.peakMb, 'MB'), target: { atMost: 1.5 } },
    {
      measure: 'A turn with an approval meanwhile, 95th percentile',
      beside: 'The same afterwards',
      ...ratioOf(busy, calm),
      target: { atMost: 2 },
    },
  ];
}

async function withHugeFile(world: World): Promise<Figure> {
  writeHugeFile(world, HUGE_FILE_MB * 1e6);
  const host = await meteredHost(world);
  const { peakMb } = await indexAll(host, 1);
  assert.equal((await host.call('history.search', { query: RARE.word })).hits.length, 1);
  const measure = 'Peak memory for one file of 1 GB with lines of 16 MB';
  return { measure, beside: 'Its size', ...ratioOf(peakMb, HUGE_FILE_MB, 'MB'), target: { atMost: 0.5 } };
}

export default async function (): Promise<Figure[]> {
  const { figures, first } = await inWorld(atNormalSize);
  return [...figures, ...(await inWorld((world) => atTenTimes(world, first))), await inWorld(withHugeFile)];
}
