// Remakes the pictures in docs/images, after a build, on a display of at least 1440x900:
//   npx playwright test -c e2e/screenshots
import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig(base, {
  testDir: '.',
  testMatch: '*.shot.ts',
  outputDir: '../../test-results/screenshots',
});
