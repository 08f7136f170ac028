// For `npm run check:desktop`, which installs what is checked here.
import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

export default defineConfig(base, { testDir: '.', testMatch: '*.check.ts' });
