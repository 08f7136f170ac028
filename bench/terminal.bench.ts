// A shell in the app's window, against a bare window in the same Electron in which node-pty feeds xterm directly.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { openTerminal } from '../e2e/support/terminal.ts';
import { SCROLLBACK_LINES } from '../src/shared/terminal.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { openWindow } from './app.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

const MEGABYTES = 15;
const LINE = '\x1b[32mok\x1b[0m src/cart/expiry.test.ts \x1b[2m(12 tests)\x1b[0m passed without any trouble\n';
const moduleAt = (name: string) => JSON.stringify(createRequire(import.meta.url).resolve(name));

function writeBareApp(world: World, cols: number, rows: number) {
  const page = `<link rel="stylesheet" href=${moduleAt('@xterm/xterm/css/xterm.css')}><body><script>
    const { ipcRenderer } = require('electron');
    const { Terminal } = require(${moduleAt('@xterm/xterm')});
    const terminal = new Terminal({ cols: ${cols}, rows: ${rows}, fontSize: 12, scrollback: ${SCROLLBACK_LINES} });
    terminal.open(document.body);
    terminal.focus();
    terminal.onData((text) => ipcRenderer.send('input', text));
    ipcRenderer.on('output', (_, text) => terminal.write(text));
  </script>`;
  const main = `const { app, BrowserWindow, ipcMain } = require('electron');
    app.whenReady().then(async () => {
      const webPreferences = { nodeIntegration: true, contextIsolation: false };
      const window = new BrowserWindow({ width: 1440, height: 900, webPreferences });
      await window.loadFile(${JSON.stringify(world.write(join(world.root, 'bare.html'), page))});
      const pty = require(${moduleAt('node-pty')}).spawn('/bin/bash', [], { cols: ${cols}, rows: ${rows} });
      pty.onData((text) => window.webContents.send('output', text));
      ipcMain.on('input', (_, text) => pty.write(text));
    });`;
  return world.write(join(world.root, 'bare.cjs'), main);
}

const untilShown = (page: Page, text: string) =>
  page.waitForFunction((wanted) => document.querySelector('.xterm-rows')?.textContent.includes(wanted), text);

export default async function measure(): Promise<Figure[]> {
  const world = makeWorld();
  try {
    world.write(join(world.home, '.bashrc'), "PS1='ready '");
    const flood = world.write(join(world.root, 'flood'), LINE.repeat((MEGABYTES * 1e6) / LINE.length));
    const { page: ours } = await openWindow(world);
    await openTerminal(ours, 'Shell', world.project);
    await untilShown(ours, 'ready');
    await ours.keyboard.type('echo "<$COLUMNS $LINES>"\n');
    const size = await ours.getByText(/<\d+ \d+>/).innerText();
    const [cols = 0, rows = 0] = size.match(/\d+/g)?.map(Number) ?? [];
    const { page: bare } = await openWindow(world, writeBareApp(world, cols, rows));
    await untilShown(bare, 'ready');

    function compare(rounds: number, step: (page: Page, round: number) => Promise<unknown>) {
      const subject = (page: Page) => {
        let round = 0;
        return () => timed(() => step(page, ++round));
      };
      return interleavedMedians(rounds, { bare: subject(bare), ours: subject(ours) });
    }
    const floods = await compare(11, async (page, round) => {
      await page.keyboard.insertText(`cat ${flood}; echo "end" ${round}`);
      await page.keyboard.press('Enter');
      await untilShown(page, `end ${round}`);
    });
    const echoes = await compare(40, async (page, round) => {
      await page.keyboard.press('x');
      await untilShown(page, `ready ${'x'.repeat(round)}`);
    });

    const rate = (ms: number) => (MEGABYTES * 1000) / ms;
    const beside = 'node-pty feeding xterm in a bare window';
    return [
      {
        measure: 'A flooded terminal pane',
        beside,
        ...ratioOf(rate(floods.ours), rate(floods.bare), 'MB/s'),
        target: { atLeast: 0.8 },
      },
      { measure: 'A key to its echo', beside, ...ratioOf(echoes.ours, echoes.bare), target: { atMost: 1.5 } },
    ];
  } finally {
    await world.dispose();
  }
}
