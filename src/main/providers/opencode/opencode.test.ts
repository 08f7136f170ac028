import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Access, ASK_FIRST, READ_ONLY } from '../../../shared/access.ts';
import { parsePayers } from './account.ts';
import { withholdsShell } from './config.ts';
import { type Permissions, type Rule, tighten } from './permissions.ts';
import { readTool } from './tools.ts';

/** OpenCode's own evaluation, for names and patterns whose only wildcard is a trailing `*`. */
function decide(rules: Rule[], tool: string, target: string) {
  const fits = (wildcard: string, text: string) =>
    wildcard.endsWith('*') ? text.startsWith(wildcard.slice(0, -1)) : wildcard === text;
  return rules.findLast(({ permission, pattern }) => fits(permission, tool) && fits(pattern, target))?.action;
}

function flatten(permissions: Permissions): Rule[] {
  return Object.entries(permissions).flatMap(([permission, patterns]) =>
    Object.entries(typeof patterns === 'string' ? { '*': patterns } : patterns).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  );
}

const rule = fc.record<Rule>({
  permission: fc.constantFrom('*', 'bash', 'edit', 'read', 'task', 'db_*', 'db_drop'),
  pattern: fc.constantFrom('*', 'git *', 'git push', 'x'),
  action: fc.constantFrom('allow', 'ask', 'deny'),
});
const tool = fc.constantFrom('bash', 'edit', 'read', 'task', 'db_drop', 'db_get', 'novel');
const target = fc.constantFrom('git push', 'git log', 'x');

test("whatever the user's rules, a denial stands, reading is as they set it, and nothing else is free", () => {
  fc.assert(
    fc.property(fc.array(rule), fc.boolean(), tool, target, (added, readOnly, name, subject) => {
      const rules: Rule[] = [{ permission: '*', pattern: '*', action: 'allow' }, ...added];
      const before = decide(rules, name, subject);
      const tightened = flatten(tighten(rules, { readOnly, addDirs: [], withheld: [], projectRules: [] }));
      const otherwise = before === 'deny' || (readOnly && name !== 'bash') || name === 'task' ? 'deny' : 'ask';
      expect(decide([...rules, ...tightened], name, subject)).toBe(name === 'read' ? before : otherwise);
    }),
  );
});

test("an untrusted project's rules forbid what they say, and allow nothing that the user does not", () => {
  const strictness = (action: Rule['action'] = 'allow') => ['allow', 'ask', 'deny'].indexOf(action);
  fc.assert(
    fc.property(fc.array(rule), fc.array(rule), tool, target, (added, projectRules, name, subject) => {
      const rules: Rule[] = [{ permission: '*', pattern: '*', action: 'allow' }, ...added];
      const tightened = flatten(tighten(rules, { readOnly: false, addDirs: [], withheld: [], projectRules }));
      const floor = Math.max(...[rules, projectRules].map((each) => strictness(decide(each, name, subject))));
      expect(strictness(decide([...rules, ...tightened], name, subject))).toBeGreaterThanOrEqual(floor);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('an extra folder is opened, except where the user denied a part of it', () => {
  const rules: Rule[] = [{ permission: 'external_directory', pattern: '/more/keys/*', action: 'deny' }];
  const tightened = flatten(tighten(rules, { readOnly: false, addDirs: ['/more'], withheld: [], projectRules: [] }));
  const places = ['/more/a', '/more/keys/a', '/other/a'];
  expect(places.map((place) => decide(tightened, 'external_directory', place))).toEqual(['allow', 'deny', 'ask']);
});

test('the shell is withheld where Belay could not hold it to the level', () => {
  const withheld = (access: Access, platform: NodeJS.Platform) => withholdsShell({ access, plan: false }, { platform });
  expect(withheld(ASK_FIRST, 'win32')).toBe(true);
  expect(withheld({ sandbox: 'danger-full-access', approvals: 'auto' }, 'win32')).toBe(false);
  expect(withheld(READ_ONLY, 'darwin')).toBe(false);
  expect(withheld(READ_ONLY, 'win32')).toBe(true);
  expect(withheld(ASK_FIRST, 'linux')).toBe(false);
});

test('a patch shows its deletions and moves', () => {
  const patch = '--- a\n+++ a\n@@ -1,1 +0,0 @@\n-old\n';
  const files = [
    { filePath: '/p/a', type: 'delete', patch },
    { filePath: '/p/b', type: 'move', movePath: '/p/c', patch: '' },
  ];
  expect(readTool({ toolCallId: 't', kind: 'edit', rawInput: { files } }).changes).toEqual([
    { path: '/p/a', kind: 'delete', diff: '@@ -1,1 +0,0 @@\n-old' },
    { path: '/p/b', kind: 'update', movedTo: '/p/c', diff: '' },
  ]);
});

test('saved credentials and keys in the environment are both payers', () => {
  const saved = '┌  Credentials ~/auth.json\n│\n●  GitHub Copilot oauth\n│\n└  1 credentials\n';
  const variables = '\n┌  Environment\n│\n●  Anthropic ANTHROPIC_API_KEY\n│\n└  1 environment variable\n';
  expect(parsePayers(saved + variables)).toEqual(['GitHub Copilot (signed in)', 'Anthropic (ANTHROPIC_API_KEY)']);
  expect(parsePayers('┌  Credentials ~/auth.json\n│\n└  0 credentials\n')).toEqual([]);
});
