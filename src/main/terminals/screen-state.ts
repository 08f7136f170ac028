import type { Terminal } from '@xterm/headless';

/** The cursor's visibility and the two newer mouse encodings. */
const TRACKED_MODES = [25, 1006, 1016];

export interface ScreenState {
  /** The sequences that restore it. */
  sequences(): string;
  /** Whether only a part of the screen scrolls. */
  hasMargins(): boolean;
}

/** Follows what xterm's serializer leaves out. */
export function trackScreenState(terminal: Terminal): ScreenState {
  const { parser } = terminal;
  const modes = new Map<number, string>();
  let [margins, cursorShape] = ['', ''];
  // Each handler returns false, so that xterm's own runs too.
  const watch = (id: Parameters<typeof parser.registerCsiHandler>[0], note: (params: number[]) => void): unknown =>
    parser.registerCsiHandler(id, (params) => {
      note(params.flat());
      return false;
    });
  const clearMargins = (): void => {
    margins = '';
  };

  for (const final of ['h', 'l']) {
    watch({ prefix: '?', final }, (params) => {
      for (const mode of params.filter((each) => TRACKED_MODES.includes(each))) {
        // The encodings replace each other, so their order counts.
        modes.delete(mode);
        modes.set(mode, `\x1b[?${mode}${final}`);
      }
    });
  }
  watch({ final: 'r' }, (params) => {
    margins = params.some(Boolean) ? `\x1b[${params.join(';')}r` : '';
  });
  watch({ intermediates: ' ', final: 'q' }, ([shape = 0]) => {
    cursorShape = `\x1b[${shape} q`;
  });
  watch({ intermediates: '!', final: 'p' }, () => {
    modes.delete(25);
    margins = cursorShape = '';
  });
  parser.registerEscHandler({ final: 'c' }, () => {
    modes.clear();
    margins = cursorShape = '';
    return false;
  });
  terminal.onResize(clearMargins);
  terminal.buffer.onBufferChange(clearMargins);

  function sequences(): string {
    const { cursorX, cursorY } = terminal.buffer.active;
    // Setting the margins sends the cursor home.
    const scrolling = margins && `${margins}\x1b[${cursorY + 1};${cursorX + 1}H`;
    return [...modes.values(), cursorShape, scrolling].join('');
  }
  return { sequences, hasMargins: () => margins !== '' };
}
