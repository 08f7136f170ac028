import type { Terminal } from '@xterm/xterm';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { describeExit, SCROLLBACK_LINES, type TerminalInfo } from '../../shared/terminal.ts';
import { useTerminals } from '../stores/terminals.ts';
import { openLink } from '../ui/open-link.ts';
import { IS_MAC } from '../ui/shortcut.ts';
import { ErrorText } from '../ui/text.tsx';
import { copyOutput } from '../xterm/copy-output.ts';
import { openTerminal, type TerminalView } from '../xterm/terminal-view.ts';
import { feedTerminal } from './feed.ts';
import { actionOfKey } from './keys.ts';

/** What agents' interfaces read as a new line that does not send. */
const ALT_ENTER = '\x1b\r';

function handleKey(event: KeyboardEvent, terminal: Terminal): boolean {
  const action = event.isComposing ? 'program' : actionOfKey(event, IS_MAC);
  if (action === 'program') return true;
  if (action === 'page' || event.type !== 'keydown') return false;
  event.preventDefault();
  if (action === 'copy' && terminal.hasSelection()) copyOutput(terminal);
  if (action === 'newline') terminal.input(ALT_ENTER);
  if (action === 'leave') terminal.element?.closest('section')?.querySelector('button')?.focus();
  return false;
}

function openLiveTerminal(element: HTMLElement, signal: AbortSignal): TerminalView {
  const view = openTerminal(element, {
    scrollback: SCROLLBACK_LINES,
    // Boxes and blocks are drawn from characters, which must touch.
    lineHeight: 1,
    // Programs choose colours for a background that they may have guessed wrong.
    minimumContrastRatio: 4.5,
    macOptionClickForcesSelection: true,
    // A link's text need not be its address, so the address is shown.
    linkHandler: {
      activate: (_event, url) => openLink(url),
      hover: (_event, url) => element.setAttribute('title', url),
      leave: () => element.removeAttribute('title'),
    },
  });
  const { terminal } = view;
  terminal.textarea?.setAttribute('aria-description', 'Control+Tab moves the focus out');
  terminal.attachCustomKeyEventHandler((event) => handleKey(event, terminal));
  function paste(event: ClipboardEvent): void {
    event.preventDefault();
    event.stopPropagation();
    // An escape in the text could end the bracketed paste, and have the rest run as if typed.
    terminal.paste(event.clipboardData?.getData('text/plain').replaceAll('\x1b', '') ?? '');
  }
  element.addEventListener('paste', paste, { capture: true, signal });
  return view;
}

export function TerminalBody({ info, onOpen }: { info: TerminalInfo; onOpen?(view: TerminalView): void }): ReactNode {
  const { id, exit } = info;
  const windowsBuild = info.windowsPty?.buildNumber;
  const element = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<Terminal>();
  const [error, setError] = useState<string>();
  const wantsFocus = useTerminals((state) => state.wantsFocus === id);

  useEffect(() => {
    if (!element.current) return undefined;
    const shown = new AbortController();
    const view = openLiveTerminal(element.current, shown.signal);
    if (windowsBuild) view.terminal.options.windowsPty = { backend: 'conpty', buildNumber: windowsBuild };
    void feedTerminal(id, view.terminal, shown.signal, setError);
    setTerminal(view.terminal);
    onOpen?.(view);
    return () => {
      shown.abort();
      view.dispose();
    };
  }, [id, onOpen, windowsBuild]);

  useEffect(() => {
    if (!wantsFocus || !terminal) return;
    terminal.focus();
    element.current?.scrollIntoView({ block: 'nearest' });
    useTerminals.setState({ wantsFocus: null });
  }, [wantsFocus, terminal]);

  const failed = exit !== null && (exit.code !== 0 || exit.signal !== null || exit.lost);
  return (
    <>
      <div className="min-h-0 flex-1 overflow-hidden py-2 pl-2.5">
        <div ref={element} className="isolate h-full" />
      </div>
      {error && <ErrorText>The terminal cannot be reached just now. {error}</ErrorText>}
      {exit && (
        <p role="status" className={`border-t px-2.5 py-1.5 ${failed ? 'bg-bad-wash text-bad' : 'text-muted'}`}>
          {describeExit(exit)}
        </p>
      )}
    </>
  );
}
