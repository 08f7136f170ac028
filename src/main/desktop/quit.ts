import { app, dialog, powerMonitor } from 'electron';
import { messageOf } from '../../shared/failure.ts';
import { hasEnded } from '../../shared/run.ts';
import type { HostLink } from './host-link.ts';
import type { MainWindow } from './window.ts';

/** Every way out goes through the host, and the app exits once that has ended. Call it when the app is ready. */
export function handleQuit(link: HostLink, window: MainWindow): void {
  const leave = (): void =>
    void link.leave().catch((error: unknown) => {
      console.error(`Belay did not stop cleanly. ${messageOf(error)}`);
      app.exit(1);
    });

  let asking = false;
  app.on('before-quit', async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = true;
    // A host that cannot list its runs must still let the user out.
    if (!link.owned || (await mayStopRuns(link, window).catch(() => true))) leave();
    asking = false;
  });

  // Nobody is there to answer a question. Set any earlier, these would be replaced by Electron's own handlers.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, leave);
  powerMonitor.on('shutdown', leave);
}

async function mayStopRuns(link: HostLink, window: MainWindow): Promise<boolean> {
  const { runs } = await link.call('runs.changes', { since: 0 });
  const live = runs.filter((run) => !hasEnded(run.status)).length;
  const terminals = (await link.call('terminals.list')).filter(({ exit }) => !exit).length;
  if (live + terminals === 0) return true;
  const counted = (count: number, noun: string): string[] =>
    count === 0 ? [] : [`${count} ${noun}${count === 1 ? '' : 's'}`];
  const question: Electron.MessageBoxOptions = {
    type: 'question',
    title: 'Belay',
    message: `Quit and stop ${[...counted(live, 'agent'), ...counted(terminals, 'terminal')].join(' and ')}?`,
    detail: [
      live > 0 && "Agents' output is kept, and a message resumes them later.",
      terminals > 0 && 'What runs in a terminal ends, and its output is not kept.',
      'To let them go on, close the window instead.',
    ]
      .filter(Boolean)
      .join(' '),
    buttons: ['Keep running', 'Quit'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  };
  const { response } = await (window.current?.isVisible()
    ? dialog.showMessageBox(window.current, question)
    : dialog.showMessageBox(question));
  return response === 1;
}
