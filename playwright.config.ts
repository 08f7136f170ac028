import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  outputDir: 'test-results/e2e',
  // Deadlines for a hang, not measures of speed: real CLIs start slowly on a busy machine.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  // Windows share one display, and so one keyboard focus and one clipboard.
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
});
