import { expect, test } from 'vitest';
import { READ_ONLY } from '../../shared/access.ts';
import { Settings } from '../../shared/settings.ts';
import { type Counter, consequenceOf } from './setting-consequences.ts';

const counter: Counter = {
  doomed: async () => 12,
  conversationsIn: async (folder) => (folder === '*' ? 40 : 3),
  clients: ['cursor', 'zed'],
};
const UNASKED = { sandbox: 'workspace-write', approvals: 'auto' };
const effectOf = async (before: object, after: object) =>
  (await consequenceOf(Settings.parse(before), Settings.parse({ ...before, ...after }), counter))?.effect;

test.each([
  [{}, { historyRetentionDays: 365 }, '12 conversations'],
  [{ historyRetentionDays: 365 }, { historyRetentionDays: 3 }, '12 conversations'],
  [{}, { historyExcludedFolders: ['~/a'] }, '12 conversations'],
  [{ historyAccess: { zed: ['/a'] } }, { historyAccess: { zed: ['/a', '/b', '/c'] } }, '6 conversations'],
  [{}, { historyAccess: { '*': ['*'] } }, '40 conversations'],
  [{ clientCeilings: { zed: READ_ONLY } }, { ceiling: UNASKED }, '1 client: cursor'],
  [{}, { clientCeilings: { zed: UNASKED } }, '1 client: zed'],
  [{ clientCeilings: { zed: READ_ONLY } }, { clientCeilings: {} }, '1 client: zed'],
  [{}, { trustedFolders: ['/a'] }, '1 folder: /a'],
  [{}, { targets: { box: { ssh: 'box', trustedFolders: ['/a'] } } }, '1 folder: /a on box'],
  [{}, { passEnv: ['AWS_*'] }, '1 name: AWS_*'],
  [{}, { acpAgents: { mine: { command: 'x', passEnv: ['KEY'] } } }, 'KEY (to mine)'],
  [{ allowReading: false }, { allowReading: true }, 'every run'],
  [{}, { terminalApprovals: true }, 'every card'],
])('from %j to %j asks, and the way back does not', async (before, after, effect) => {
  expect(await effectOf(before, after)).toContain(effect);
  expect(await effectOf({ ...before, ...after }, Settings.parse(before))).toBeUndefined();
});
