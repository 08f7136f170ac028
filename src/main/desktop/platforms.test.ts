import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { stayAwake } from './stay-awake.ts';
import { loginShortcut, startMenuShortcut } from './windows-shortcuts.ts';

const place = { program: 'C:\\e\\electron.exe', appRoot: 'C:\\My Apps\\belay', appData: 'C:\\Roaming' };
const PROGRAMS = 'C:\\Roaming\\Microsoft\\Windows\\Start Menu\\Programs';

test("the Start menu opens Belay and not bare Electron, under the installer's id", () => {
  const { path, details } = startMenuShortcut(place);
  expect([path, details.args]).toEqual([`${PROGRAMS}\\Belay.lnk`, '"C:\\My Apps\\belay"']);
  expect(startMenuShortcut({ ...place, appRoot: undefined }).details.args).toBe('');
  const config = readFileSync('packaging/config.mjs', 'utf8');
  expect(config).toContain(`appId: '${details.appUserModelId}'`);
});

test('at login Windows starts the app itself, on its own data folder', () => {
  expect(loginShortcut(place, 'belay-1', 'D:\\')).toEqual({
    path: `${PROGRAMS}\\Startup\\belay-1.lnk`,
    details: { target: place.program, args: '"C:\\My Apps\\belay" "--data-folder=D:\\\\" "--tray"' },
  });
});

test('the computer stays awake while a run works, and not while it waits for a person', () => {
  const blocker = { start: vi.fn(() => 0), stop: vi.fn(() => true) };
  const update = stayAwake(blocker);
  update([{ status: 'running' }]);
  update([{ status: 'running' }, { status: 'waiting' }]);
  expect([blocker.start.mock.calls, blocker.stop.mock.calls]).toEqual([[['prevent-app-suspension']], []]);
  update([{ status: 'waiting' }]);
  update([]);
  expect(blocker.stop.mock.calls).toEqual([[0]]);
});
