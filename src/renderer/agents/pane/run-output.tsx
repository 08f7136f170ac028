import type { Terminal } from '@xterm/xterm';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { useKept } from '../../ui/kept.ts';
import { isShortcut } from '../../ui/shortcut.ts';
import { ErrorText } from '../../ui/text.tsx';
import { copyOutput } from '../../xterm/copy-output.ts';
import { openTerminal, type TerminalView } from '../../xterm/terminal-view.ts';
import { linkFiles } from './file-links.ts';
import { type Bookmark, Painter } from './painter.ts';
import { type FeedState, feedRun, LATEST } from './run-feed.ts';

const SCROLL_KEYS: Record<string, (terminal: Terminal) => void> = {
  ArrowUp: (terminal) => terminal.scrollLines(-1),
  ArrowDown: (terminal) => terminal.scrollLines(1),
  PageUp: (terminal) => terminal.scrollPages(-1),
  PageDown: (terminal) => terminal.scrollPages(1),
  Home: (terminal) => terminal.scrollToTop(),
  End: (terminal) => terminal.scrollToBottom(),
};

/** By run: where its pane was being read when it left the screen. */
const bookmarks = new Map<number, Bookmark | undefined>();

function openReader(element: HTMLElement): TerminalView {
  const view = openTerminal(element, { disableStdin: true });
  const { terminal } = view;
  terminal.textarea?.setAttribute('aria-label', 'Output');
  // Nothing is typed here, so every key goes on to the page, and Tab leaves as usual.
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type !== 'keydown') return false;
    SCROLL_KEYS[event.key]?.(terminal);
    if (isShortcut(event, { key: 'A' })) terminal.selectAll();
    if (isShortcut(event, { key: 'C' }) && terminal.hasSelection()) copyOutput(terminal);
    return false;
  });
  return view;
}

interface RunOutputProps {
  runId: number;
  cwd: string;
  /** Whether its files are on this computer. */
  isLocal: boolean;
  detailed: boolean;
  onOpen(view: TerminalView): void;
}

export function RunOutput({ runId, cwd, isLocal, detailed, onOpen }: RunOutputProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<{ terminal: Terminal; painter: Painter }>();
  const [extent, setExtent] = useKept(`run ${runId} extent`, LATEST);
  const [{ earlier, error }, report] = useState<FeedState>({});
  const [atTop, setAtTop] = useState(true);
  const [atEnd, setAtEnd] = useState(true);

  useEffect(() => {
    if (!element.current) return undefined;
    const view = openReader(element.current);
    const { terminal } = view;
    terminal.onRender(() => {
      const { viewportY, baseY } = terminal.buffer.active;
      setAtTop(viewportY === 0);
      setAtEnd(viewportY === baseY);
    });
    if (isLocal) linkFiles(terminal, cwd);
    const painter = new Painter(terminal, bookmarks.get(runId));
    setScreen({ terminal, painter });
    onOpen(view);
    return () => {
      bookmarks.set(runId, painter.leave());
      view.dispose();
    };
  }, [onOpen, runId, isLocal, cwd]);

  useEffect(() => {
    if (!screen) return undefined;
    const feed = new AbortController();
    void feedRun({ runId, extent, options: { cwd, detailed }, painter: screen.painter, signal: feed.signal, report });
    return () => feed.abort();
  }, [screen, runId, extent, cwd, detailed]);

  return (
    <div className="relative min-h-0 flex-1 overflow-hidden py-2 pl-2.5 has-[textarea:focus-visible]:inset-ring inset-ring-edge">
      <div ref={element} className="isolate h-full" />
      {earlier && atTop && (
        <Button className="absolute top-1.5 right-4 text-xs shadow-md" onClick={() => setExtent(earlier())}>
          <ArrowUp size={12} /> Earlier output
        </Button>
      )}
      {!atEnd && (
        <Button
          className="absolute right-4 bottom-1.5 text-xs shadow-md"
          onClick={() => screen?.terminal.scrollToBottom()}
        >
          <ArrowDown size={12} /> Latest
        </Button>
      )}
      {error && (
        <div className="absolute inset-x-2 bottom-1.5">
          <ErrorText>The output cannot be read just now. {error}</ErrorText>
        </div>
      )}
    </div>
  );
}
