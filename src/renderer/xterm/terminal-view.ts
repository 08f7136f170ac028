import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { type ITerminalOptions, type ITheme, Terminal } from '@xterm/xterm';
import { CELL_WIDTHS } from '../../shared/cell-widths.ts';
import { openLink } from '../ui/open-link.ts';
import { isOn, useScreenReaderMode } from '../ui/screen-reader-mode.ts';

export interface TerminalView {
  terminal: Terminal;
  search: SearchAddon;
  dispose(): void;
}

export function themeValue(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function currentTheme(): ITheme {
  return {
    background: themeValue('color-panel'),
    foreground: themeValue('color-ink'),
    cursor: themeValue('color-ink'),
    cursorAccent: themeValue('color-panel'),
    selectionBackground: themeValue('color-selection'),
    selectionInactiveBackground: themeValue('color-selection'),
    brightBlack: themeValue('color-muted'),
    red: themeValue('color-bad'),
    green: themeValue('color-good'),
    yellow: themeValue('color-ask'),
    blue: themeValue('color-busy'),
  };
}

/** In screen reader mode xterm keeps a list of its rows and speaks new output, which only the focused one should. */
function serveScreenReader(terminal: Terminal): () => void {
  function update(): void {
    terminal.options.screenReaderMode = isOn(useScreenReaderMode.getState());
    const speaks = document.activeElement === terminal.textarea && !terminal.options.disableStdin;
    terminal.element?.querySelector('[aria-live]')?.setAttribute('aria-live', speaks ? 'polite' : 'off');
  }
  for (const type of ['focus', 'blur']) terminal.textarea?.addEventListener(type, update);
  update();
  return useScreenReaderMode.subscribe(update);
}

/** An xterm that fills `element` and follows the theme, with search and links. Any kind of pane can use it. */
export function openTerminal(element: HTMLElement, options: ITerminalOptions): TerminalView {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: themeValue('font-mono'),
    fontSize: 12,
    lineHeight: 1.2,
    theme: currentTheme(),
    ...options,
  });
  const [fit, search] = [new FitAddon(), new SearchAddon()];
  for (const addon of [fit, search, new WebLinksAddon((_event, url) => openLink(url))]) terminal.loadAddon(addon);
  terminal.unicode.register(CELL_WIDTHS);
  terminal.unicode.activeVersion = CELL_WIDTHS.version;
  terminal.open(element);
  fit.fit();
  const stopServing = serveScreenReader(terminal);

  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(element);
  const scheme = matchMedia('(prefers-color-scheme: dark)');
  scheme.onchange = () => {
    terminal.options.theme = currentTheme();
  };
  return {
    terminal,
    search,
    dispose() {
      scheme.onchange = null;
      stopServing();
      sizes.disconnect();
      terminal.dispose();
    },
  };
}
