import { expect, test } from 'vitest';
import { type Access, ASK_FIRST, READ_ONLY } from '../../shared/access.ts';
import { sayReadOnlyHasNoShell } from './no-sandbox.ts';

function said(access: Access, machine: { platform: NodeJS.Platform; target?: string }) {
  const events = [];
  sayReadOnlyHasNoShell({ cli: { machine }, options: { access }, emit: (event) => events.push(event) }, 'Kilo');
  return events;
}

test('only a read-only run with no sandbox is warned that it has no commands, and why', () => {
  const warning = (text: RegExp) => [{ type: 'notice', level: 'warning', text: expect.stringMatching(text) }];
  expect(said(READ_ONLY, { platform: 'win32' })).toEqual(warning(/^Kilo .* cannot run commands.*WSL/));
  expect(said(READ_ONLY, { platform: 'linux', target: 'build' })).toEqual([]);
  expect(said(READ_ONLY, { platform: 'darwin' })).toEqual([]);
  expect(said(ASK_FIRST, { platform: 'win32' })).toEqual([]);
});
