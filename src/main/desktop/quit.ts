import { setTimeout as pause } from 'node:timers/promises';
import { app, powerMonitor } from 'electron';
import type { Call } from '../../shared/api/index.ts';
import { hasEnded, isResting } from '../../shared/run-status.ts';
import { logger } from '../storage/logger.ts';
import type { HostLink } from './host-link.ts';
import type { MainWindow } from './window.ts';

const ANSWERS = { stay: 'Keep running', later: 'Quit when the agents are done', now: 'Quit' } as const;
type Answer = keyof typeof ANSWERS;

/** Time for a caller to collect the last result, and to send the next step if it has one. */
const QUIET_MS = 3000;
const RECHECK_MS = 250;

/** What quitting would end. */
interface Stakes {
  liveRuns: number;
  isWorking: boolean;
  terminalIds: number[];
}

/** Every way out goes through the host, and the app exits once that has ended. Call it when the app is ready. */
export function handleQuit(link: HostLink, window: MainWindow, showWaiting: (isWaiting: boolean) => void): void {
  const leave = (): void =>
    void link.leave().catch((err: unknown) => {
      logger.error({ err }, 'Belay did not stop cleanly.');
      app.exit(1);
    });

  let asking = false;
  let waiting = new AbortController();

  async function quit(): Promise<void> {
    waiting.abort();
    waiting = new AbortController();
    const { signal } = waiting;
    showWaiting(false);
    asking = true;
    const stakes = await stakesOf(link.call);
    const answer = await ask(stakes, window);
    asking = false;
    if (answer === 'now') leave();
    if (answer !== 'later') return;

    showWaiting(true);
    await untilQuiet(link.call, signal);
    const { terminalIds } = await stakesOf(link.call);
    if (signal.aborted) return;
    // The person agreed to end only the terminals that were open then, so a new one means asking again.
    if (terminalIds.every((id) => stakes.terminalIds.includes(id))) leave();
    else await quit();
  }

  app.on('before-quit', (event) => {
    event.preventDefault();
    if (!link.owned) leave();
    // A host that cannot list its runs must still let the user out.
    else if (!asking) quit().catch(leave);
  });

  // Nobody is there to answer a question. Set any earlier, these would be replaced by Electron's own handlers.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave);
  powerMonitor.on('shutdown', leave);
}

async function stakesOf(call: Call): Promise<Stakes> {
  const [{ runs }, terminals] = await Promise.all([call('runs.updates', { since: 0 }), call('terminals.list')]);
  return {
    liveRuns: runs.filter(({ status }) => !hasEnded(status)).length,
    isWorking: runs.some(({ status }) => !isResting(status)),
    terminalIds: terminals.filter(({ exit }) => !exit).map(({ id }) => id),
  };
}

async function untilQuiet(call: Call, signal: AbortSignal): Promise<void> {
  for (let busyAt = Date.now(); Date.now() - busyAt < QUIET_MS && !signal.aborted; ) {
    await pause(RECHECK_MS);
    if ((await stakesOf(call)).isWorking) busyAt = Date.now();
  }
}

async function ask({ liveRuns, isWorking, terminalIds }: Stakes, window: MainWindow): Promise<Answer> {
  const terminals = terminalIds.length;
  if (liveRuns + terminals === 0) return 'now';
  const counted = (count: number, noun: string): string[] =>
    count === 0 ? [] : [`${count} ${noun}${count === 1 ? '' : 's'}`];
  const offered: Answer[] = isWorking ? ['stay', 'later', 'now'] : ['stay', 'now'];
  const question: Electron.MessageBoxOptions = {
    type: 'question',
    title: 'Belay',
    message: `Quit and stop ${[...counted(liveRuns, 'agent'), ...counted(terminals, 'terminal')].join(' and ')}?`,
    detail: [
      liveRuns > 0 && "Agents' output is kept, and you can resume them later.",
      terminals > 0 && 'What runs in a terminal ends, and its output is not kept.',
      'To let them go on, close the window instead.',
    ]
      .filter(Boolean)
      .join(' '),
    buttons: offered.map((answer) => ANSWERS[answer]),
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  };
  const { response } = await window.ask(question);
  return offered[response] ?? 'stay';
}
