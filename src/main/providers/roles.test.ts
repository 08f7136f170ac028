import { join } from 'node:path';
import { expect, test } from 'vitest';
import { puppetHost } from '../../../test/host/puppet-host.ts';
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
    ignored: [],
    instructions: 'Be brief.',
  });
  expect(role('plain', 'One\n\n---\n\nTwo')?.instructions).toBe('One\n\n---\n\nTwo');
  expect(() => role('wide', '---\nsandbox: danger-full-access\n---\nx')).toThrow(/wide\.md is wrong/);
  expect(() => role('cut', '---\nsandbox: read-only\nReview only.')).toThrow(/cut\.md is wrong/);
  expect(findRole(dataFolder, '../roles/plain')).toBeUndefined();
});

test('a header that means read-only is read so or refused by name, and never starts a run that can write', async () => {
  const { world, start, run } = await puppetHost();
  const save = (text: string) => world.write(join(world.dataFolder, 'roles', 'mine.MD'), text);
  // The puppet cannot be made read-only, so this refusal shows that the header was understood.
  const understood = 'cannot run with read-only';
  const headers = {
    '---\nSandbox: read-only\n---': understood,
    '\ufeff\r\n---\t\r\nSANDBOX: Read_Only # no edits\r\n--- ': understood,
    '---\rsandbox: "readonly"\r---': understood,
    '---\nsandbox: none\n---': understood,
    '---\nsanbox: read-only\n---': 'would not enforce "sanbox"',
    '---\nsandbox_mode: read-only\n---': 'would not enforce "sandbox_mode"',
    '---\nreadonly: true\n---': 'would not enforce "readonly"',
    '---\ntools: Read, Grep\n---': 'would not enforce "tools"',
    '---\noptions:\n  sandbox: read-only\n---': 'would not enforce "options"',
    '---\nsandbox: read-onyl\n---': '"sandbox" is "read-onyl"',
    '---\nsandbox: read-only\nSandbox: workspace-write\n---': '"sandbox" twice',
    '---\nsandbox:read-only\n---': 'a space after the colon',
    '# Reviewer\n---\nsandbox: read-only\n---': 'outside the header',
    '+++\nsandbox = "read-only"\n+++': 'outside the header',
  };
  for (const [header, outcome] of Object.entries(headers)) {
    save(`${header}\nReview.`);
    await expect(start('say: hi', { agent: 'mine' }), header).rejects.toThrow(outcome);
  }
  save('---\nname: mine\nmodel: opus\ndescripton: Mends things\n---\nMend.');
  expect((await run('say: hi', { agent: 'mine' })).warnings[0]).toMatch(/model, descripton\.$/);
});
