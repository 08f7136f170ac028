import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  testMatch: '**/*.spec.ts',
  outputDir: 'test-results/e2e',
  // Deadlines for a hang, not measures of speed: real CLIs start slowly on a busy machine.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  // Only on Linux does each worker have a display, and so a keyboard focus and a clipboard, of its own.
  workers: process.platform === 'linux' ? 2 : 1,
  fullyParallel: true,
  forbidOnly: true,
  reporter: 'list',
});
