import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { loadPlacement, savePlacement } from './bounds.ts';

test('a placement is used only while its screen is there and its file is whole', () => {
  const world = useWorld();
  const file = join(world.home, 'window.json');
  const laptop = { x: 0, y: 0, width: 1440, height: 900 };
  const monitor = { x: -2560, y: -300, width: 2560, height: 1440 };
  const placement = { bounds: { x: -2000, y: -200, width: 1200, height: 800 }, maximized: true };
  expect(loadPlacement(file, [laptop])).toBeUndefined();

  savePlacement(file, placement);
  expect(loadPlacement(file, [laptop, monitor])).toEqual(placement);
  expect(loadPlacement(file, [laptop])).toBeUndefined();

  world.write(file, '{"bounds": {"x": 1');
  expect(loadPlacement(file, [laptop, monitor])).toBeUndefined();
});
