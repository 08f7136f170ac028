import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { stylesheetNotices } from './scripts/notices.ts';
import { paperclipPackage } from './scripts/paperclip-package.ts';
import { phoneApp } from './scripts/phone-app.ts';
import { sandboxFiles } from './scripts/sandbox-files.ts';

// CommonJS starts faster than ESM, which matters to the bridge, and a sandboxed preload cannot be ESM.
// Names have no hash, so that an upgrade replaces the compile cache's files instead of adding to them.
const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name].cjs' } as const;

// Bundled code must travel with its licences.
const license = { fileName: 'THIRD-PARTY.md' };

export default defineConfig({
  main: {
    plugins: [paperclipPackage(), sandboxFiles()],
    build: {
      license,
      rolldownOptions: {
        input: {
          index: 'src/main/index.ts',
          belay: 'src/cli/belay.ts',
          watchdog: 'src/main/machines/process/watchdog-entry.ts',
          'process-table': 'src/main/machines/process/table-entry.ts',
          'sandbox-broker': 'src/main/approvals/confinement/broker-entry.ts',
          'history-worker': 'src/main/history/worker-entry.ts',
          'antigravity-hook': 'src/main/providers/antigravity/hook-entry.ts',
        },
        output: commonJs,
      },
    },
  },
  preload: { build: { rolldownOptions: { input: { index: 'src/preload/index.ts' }, output: commonJs } } },
  renderer: {
    plugins: [react(), tailwindcss(), stylesheetNotices(), phoneApp()],
    build: {
      license,
      minify: true,
      chunkSizeWarningLimit: 2000,
      // Each file is a round trip to the main process, so the first screen comes in one.
      rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'first-screen', tags: ['$initial'] }] } } },
    },
  },
});
