import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { judge } from '../src/main/approvals/rules/match.ts';
import { offersFor } from '../src/main/approvals/rules/offers.ts';
import type { RuleDraft } from '../src/shared/rule.ts';
import { makeWorld, REPO } from '../test/support/world.ts';
import { type Figure, median } from './measure.ts';
import { measureSandboxedDay } from './sandboxed-day.ts';

const SESSIONS = join(REPO, '..', 'shared', 'commands', 'sessions.jsonl');
/** Shorter sessions are left out of the median. */
const MIN_COMMANDS = 10;

export default async function (): Promise<Figure[]> {
  return [...(await measureRealCommands()), ...(await measureSandboxedDay())];
}

/** How many of the commands that real agents ran would show a card under `ask`. Nothing is executed. */
async function measureRealCommands(): Promise<Figure[]> {
  if (!existsSync(SESSIONS)) {
    console.error(`Skipped the cards on real commands: ${SESSIONS} is absent.`);
    return [];
  }
  const { home, project, dataFolder, folder, dispose } = makeWorld();
  folder('home', 'project', '.git');
  const lines = readFileSync(SESSIONS, 'utf8').replaceAll('/home/user', home).trim().split('\n');
  const sessions: { repo: string; calls: [string, string | null][] }[] = lines.map((line) => JSON.parse(line));
  const context = {
    runId: 1,
    cwd: project,
    dataFolder,
    home,
    env: {},
    platform: process.platform,
    now: 0,
    allowReading: true,
    hiddenByClis: [],
  };

  /** For each session. Rules are kept for each project. */
  function countCards(takesOffers: boolean): number[] {
    const learned = new Map<string, RuleDraft[]>(sessions.map(({ repo }) => [repo, []]));
    return sessions.map(({ repo, calls }) => {
      const rules = learned.get(repo) ?? [];
      return calls.filter(([command, cwd]) => {
        const request = {
          kind: 'command',
          command,
          cwd: resolve(project, cwd ?? ''),
          outsideSandbox: false,
          editable: false,
        } as const;
        if (judge(rules, request, context).verdict !== 'ask') return false;
        for (const match of (takesOffers && offersFor(rules, request, context).at(-1)) || [])
          rules.push({ effect: 'allow', match, scope: { kind: 'project', folder: project }, expiresAt: null });
        return true;
      }).length;
    });
  }

  const [installed, learning] = [countCards(false), countCards(true)];
  await dispose();
  const commands = sessions.flatMap(({ calls }) => calls).length;
  const share = (measure: string, cards: number[], atMost: number): Figure => {
    const total = cards.reduce((sum, count) => sum + count);
    return {
      measure,
      beside: 'Commands',
      detail: `${total} / ${commands}`,
      ratio: total / commands,
      target: { atMost },
    };
  };
  const typical = median(learning.filter((_, index) => (sessions[index]?.calls.length ?? 0) >= MIN_COMMANDS));
  return [
    share('Cards, as installed', installed, 0.73),
    share('Cards, taking the widest offer at each', learning, 0.3),
    {
      measure: 'The same, in a median session',
      beside: 'One session',
      detail: `${typical} / 1`,
      ratio: typical,
      target: { atMost: 3 },
    },
  ];
}
