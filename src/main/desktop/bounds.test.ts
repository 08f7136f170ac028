import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { loadGeometry, saveGeometry } from './bounds.ts';

test('a geometry is used only while its screen is there and its file is whole', () => {
  const world = useWorld();
  const file = join(world.home, 'window.json');
  const laptop = { x: 0, y: 0, width: 1440, height: 900 };
  const monitor = { x: -2560, y: -300, width: 2560, height: 1440 };
  const geometry = { bounds: { x: -2000, y: -200, width: 1200, height: 800 }, maximized: true };
  expect(loadGeometry(file, [laptop])).toBeUndefined();

  saveGeometry(file, geometry);
  expect(loadGeometry(file, [laptop, monitor])).toEqual(geometry);
  expect(loadGeometry(file, [laptop])).toBeUndefined();

  world.write(file, '{"bounds": {"x": 1');
  expect(loadGeometry(file, [laptop, monitor])).toBeUndefined();
});
