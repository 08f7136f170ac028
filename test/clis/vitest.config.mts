import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

/** For `npm run check:clis`. The `.check.ts` files drive CLIs that `npm test` does not install. */
export default defineConfig({
  root: join(import.meta.dirname, '..', '..'),
  test: { ...base.test, include: ['test/contract/*.{test,check}.ts'] },
});
