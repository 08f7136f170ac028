import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.{ts,tsx}', 'test/**/*.test.ts', 'scripts/**/*.test.{ts,mjs}'],
    exclude: ['**/node_modules/**'],
    setupFiles: ['test/support/seed.ts'],
    // Deadlines for a hang, not measures of speed: real CLIs start slowly on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    maxWorkers: 3,
    // Loading the host again for each file would cost more than many files take, so tests undo what they change.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
  },
});
