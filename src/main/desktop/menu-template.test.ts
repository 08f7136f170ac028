import { expect, test } from 'vitest';
import { COMMANDS } from '../../shared/commands.ts';
import { menuTemplate } from './menu-template.ts';

test.each([
  ['darwin', 'Belay'],
  ['win32', '&File'],
  ['linux', '&File'],
] as const)('the menu on %s offers each command once, with Settings and Quit under %s', (platform, home) => {
  const ran: string[] = [];
  const menus = menuTemplate(platform, (id) => ran.push(id));
  const itemsOf = ({ submenu }) => submenu ?? [];
  const items = menus.flatMap(itemsOf);
  for (const { click } of items) click?.();
  expect(ran.sort()).toEqual(Object.keys(COMMANDS).sort());

  const keys = items.flatMap(({ accelerator }) => accelerator ?? []);
  expect(new Set(keys).size).toBe(keys.length);
  const homeItems = itemsOf(menus.find(({ label }) => label === home));
  expect(homeItems.map(({ id, role }) => id ?? role)).toEqual(expect.arrayContaining(['settings', 'quit']));
});
