import type { TerminalOutput } from '../../shared/terminal.ts';
import { type HandlersOf, LONG_POLL_MS } from '../callers/handlers.ts';
import type { Topics } from '../callers/topics.ts';
import type { TerminalService } from './service.ts';

const NOTHING_MORE: TerminalOutput = { text: '', replay: false, ended: true };

export function terminalHandlers(terminals: TerminalService, topics: Topics): HandlersOf<'terminals'> {
  /** By terminal and viewer: what ends that viewer. */
  const viewers = new Map<string, () => void>();

  function endWithConnection(id: number, viewer: string, connection: AbortSignal): void {
    const key = `${id} ${viewer}`;
    if (viewers.has(key)) return;
    const detach = (): void => {
      viewers.delete(key);
      connection.removeEventListener('abort', detach);
      terminals.find(id)?.detach(viewer);
    };
    viewers.set(key, detach);
    connection.addEventListener('abort', detach);
  }

  return {
    'terminals.list': () => terminals.list(),
    'terminals.open': ({ request, colors }, caller) => terminals.open(request, colors, caller),
    async 'terminals.read'({ id, viewer }, { signal }) {
      const session = terminals.find(id);
      if (!session || signal.aborted) return NOTHING_MORE;
      endWithConnection(id, viewer, signal);
      await topics.until(`terminal:${id}`, () => session.hasNews(viewer), LONG_POLL_MS, signal);
      // Reading would attach a viewer again that left during the wait.
      return viewers.has(`${id} ${viewer}`) ? session.read(viewer) : NOTHING_MORE;
    },
    'terminals.detach': ({ id, viewer }) => viewers.get(`${id} ${viewer}`)?.(),
    'terminals.write': ({ id, text, binary }) =>
      terminals.find(id)?.write(Buffer.from(text, binary ? 'latin1' : 'utf8')),
    'terminals.resize'({ id, size, colors }) {
      terminals.find(id)?.setColors(colors);
      terminals.find(id)?.resize(size);
    },
    'terminals.close': ({ id }) => terminals.close(id),
  };
}
