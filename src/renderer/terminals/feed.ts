import type { Terminal } from '@xterm/xterm';
import { messageOf } from '../../shared/failure.ts';
import { call } from '../host/connection.ts';
import { pause, RETRY_MS } from '../host/follow.ts';
import { themeColors } from '../stores/terminals.ts';
import { attempt } from '../ui/toasts.tsx';

const RESET = '\x1bc';
const HIDE_CURSOR = '\x1b[?25l';

/** By terminal: the line at the top of its pane when that left the screen, if the person had scrolled up. */
const bookmarks = new Map<number, number>();

/** The host answers the program's queries. A second answer from here would arrive as typing. */
function muteAnswers({ parser }: Terminal): void {
  const queries = [
    { final: 'c' },
    { prefix: '>', final: 'c' },
    { final: 'n' },
    { prefix: '?', final: 'n' },
    { intermediates: '$', final: 'p' },
    { prefix: '?', intermediates: '$', final: 'p' },
  ];
  for (const query of queries) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
  for (const color of [4, 10, 11, 12]) parser.registerOscHandler(color, (data) => data.includes('?'));
}

/** Joins an xterm to a terminal of the host, both ways, until `signal` aborts. */
export async function feedTerminal(
  id: number,
  terminal: Terminal,
  signal: AbortSignal,
  report: (error: string | undefined) => void,
): Promise<void> {
  const viewer = crypto.randomUUID();
  const describePane = (): Promise<void> =>
    call('terminals.resize', { id, size: { cols: terminal.cols, rows: terminal.rows }, colors: themeColors() });
  muteAnswers(terminal);
  terminal.onData((text) => attempt(call('terminals.write', { id, text })));
  terminal.onBinary((text) => attempt(call('terminals.write', { id, text, binary: true })));
  terminal.onResize(() => attempt(describePane()));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => attempt(describePane()), { signal });
  signal.addEventListener('abort', () => {
    const { viewportY, baseY } = terminal.buffer.active;
    if (viewportY < baseY) bookmarks.set(id, viewportY);
    attempt(call('terminals.detach', { id, viewer }));
  });

  function scrollToBookmark(): void {
    const line = bookmarks.get(id);
    if (signal.aborted || line === undefined) return;
    bookmarks.delete(id);
    terminal.scrollToLine(line);
  }

  async function readToEnd(): Promise<void> {
    // A replay is drawn for the size that the host has.
    await describePane();
    report(undefined);
    let parsed = Promise.resolve();
    while (!signal.aborted) {
      const { text, replay, ended } = await call('terminals.read', { id, viewer });
      if (signal.aborted) return;
      const earlier = parsed;
      parsed = new Promise((resolve) => terminal.write(replay ? RESET + text : text, resolve));
      if (replay) void parsed.then(scrollToBookmark);
      if (ended) return terminal.write(HIDE_CURSOR);
      // One batch ahead keeps xterm busy. Not reading further is what slows the program.
      await earlier;
    }
  }

  while (!signal.aborted) {
    try {
      return await readToEnd();
    } catch (error) {
      report(messageOf(error));
      await pause(RETRY_MS);
    }
  }
}
