import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { openDatabase } from './database.ts';

test('migrations run once, in order, and one that fails leaves the earlier version whole', () => {
  const path = join(useWorld().root, 'test.db');
  const [first, second] = ["CREATE TABLE t (a); INSERT INTO t VALUES ('kept')", 'ALTER TABLE t ADD b DEFAULT 2'];
  openDatabase(path, [first]).close();
  expect(() => openDatabase(path, [first, 'DELETE FROM t; not sql'])).toThrow('syntax error');
  openDatabase(path, [first, second]).close();
  const database = openDatabase(path, [first, second]);
  expect(database.prepare('SELECT * FROM t').all()).toEqual([{ a: 'kept', b: 2 }]);
  database.close();
  expect(() => openDatabase(path, [first])).toThrow('a newer Belay wrote it');
});
