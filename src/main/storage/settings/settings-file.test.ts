import { lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { parseSettings, SettingsFile } from './settings-file.ts';

function open(text: string) {
  const world = useWorld();
  const path = world.write(join(world.root, 'dotfiles', 'belay.json'), text);
  symlinkSync(path, join(world.home, 'settings.json'));
  const file = new SettingsFile(world.home, () => {});
  world.onDispose(() => file.close());
  return { file, path, link: join(world.home, 'settings.json') };
}

test('a file with a BOM, CRLF, comments and a trailing comma reads cleanly, and an update keeps them and its link', () => {
  const { file, path, link } = open('\ufeff{\r\n  // mine\r\n  "maxRuns": 3,\r\n}\r\n');
  expect(file.state).toMatchObject({ problem: null, values: { maxRuns: 3, graceSec: 15 } });
  expect(file.update({ maxRuns: 4, theme: 'dark' }).values).toMatchObject({ maxRuns: 4, theme: 'dark' });
  expect(readFileSync(path, 'utf8')).toContain('// mine\r\n  "maxRuns": 4,\r\n');
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

const ANNOTATED = `{
  "trustedFolders": [
    "/a", // first
    // second
    "/b"
  ],
  "acpAgents": {
    // mine
    "one": { "command": "x" /* inline */ },
    "two": { "command": "y" }
  }
}
`;

test('an update keeps the comments inside a list or table, and writes out no default', () => {
  const { file, path } = open(ANNOTATED);
  file.update({ trustedFolders: ['/b', '/c'], acpAgents: { one: { ...file.values.acpAgents.one, command: 'z' } } });
  expect(readFileSync(path, 'utf8')).toBe(`{
  "trustedFolders": [
    // first
    // second
    "/b",
    "/c"
  ],
  "acpAgents": {
    // mine
    "one": { "command": "z" /* inline */ }
  }
}
`);
});

test('after any updates the file holds what was asked, and its comments', () => {
  const { file, path } = open(ANNOTATED);
  const words = fc.array(fc.constantFrom('/a', '/b', '"', '// c'), { maxLength: 4 });
  const agent = fc.record({ command: fc.constantFrom('x', 'y'), args: words, passEnv: words });
  const acpAgents = fc.dictionary(fc.constantFrom('one', 'two', 'three'), agent);
  fc.assert(
    fc.property(fc.record({ trustedFolders: words, acpAgents }), (drawn) => {
      const { trustedFolders, acpAgents } = file.update(drawn).values;
      expect({ trustedFolders, acpAgents }).toEqual(drawn);
      expect(readFileSync(path, 'utf8')).toMatch(/first.*second.*mine/s);
    }),
  );
});

test('a bad update changes nothing', () => {
  const { file, path } = open('// only a comment\n');
  expect(() => file.update({ maxRuns: 51 })).toThrow('maxRuns');
  expect(readFileSync(path, 'utf8')).toBe('// only a comment\n');
});

test.each([
  ['{"celing": {}}', 'celing'],
  ['{"ceiling": {"sandbox": "all", "approvals": "ask"}}', 'ceiling.sandbox'],
  ['{"acpAgents": {"codex": {"command": "x"}}}', 'none of: codex'],
  ['[]', 'top level'],
])('%s is refused by name', (text, cause) => {
  expect(() => parseSettings(text)).toThrow(cause);
});

test('a half-written file never passes for a whole one', () => {
  const whole = '{"maxRuns": 12, "ceiling": {"sandbox": "read-only", "approvals": "ask"}}';
  fc.assert(
    fc.property(fc.integer({ min: 1, max: whole.length - 1 }), (length) => {
      expect(() => parseSettings(whole.slice(0, length))).toThrow(/line 1, column \d+/);
    }),
  );
});
