// For `npm run check:install` and `npm run check:package`, which install what is checked here.
import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig(base, { testDir: '.', testMatch: '*.check.ts', outputDir: '../../test-results/shipped' });
