import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { findRole, readRole, roleFiles } from './roles.ts';

test('of the eight built-in roles, the reviewing ones are read-only', () => {
  const roles = roleFiles(useWorld().dataFolder).map(readRole);
  expect(roles.filter(({ description, instructions }) => description && instructions)).toHaveLength(8);
  const readOnly = roles.filter(({ sandbox }) => sandbox === 'read-only').map(({ name }) => name);
  expect(readOnly).toEqual(['code-validator', 'gap-finder', 'investigator']);
});

test("a user's role reads as it was saved, replaces a built-in one, and cannot widen access", () => {
  const { dataFolder, write } = useWorld();
  const role = (name: string, text: string) => {
    write(join(dataFolder, 'roles', `${name}.md`), text);
    return findRole(dataFolder, name);
  };
  expect(
    role('fixer', '\ufeff---\r\n# mine\r\ndescription: "a: b"\r\nsandbox: read-only\r\n---\r\nBe brief.\r\n'),
  ).toEqual({
    name: 'fixer',
    description: 'a: b',
    sandbox: 'read-only',
    instructions: 'Be brief.',
  });
  expect(role('plain', 'One\n\n---\n\nTwo')?.instructions).toBe('One\n\n---\n\nTwo');
  expect(() => role('wide', '---\nsandbox: danger-full-access\n---\nx')).toThrow(/wide\.md is wrong/);
  expect(() => role('cut', '---\nsandbox: read-only\nReview only.')).toThrow(/cut\.md is wrong/);
  expect(findRole(dataFolder, '../roles/plain')).toBeUndefined();
});
