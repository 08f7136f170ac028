import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { paperclipPackage } from './scripts/paperclip-package.ts';

// CommonJS starts faster than ESM, which matters to the bridge, and a sandboxed preload cannot be ESM.
const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const;

export default defineConfig({
  main: {
    plugins: [paperclipPackage()],
    build: {
      rolldownOptions: {
        input: {
          index: 'src/main/index.ts',
          belay: 'src/cli/belay.ts',
          watchdog: 'src/main/process/watchdog-entry.ts',
          'history-worker': 'src/main/history/worker-entry.ts',
          'antigravity-hook': 'src/main/providers/antigravity/hook-entry.ts',
        },
        output: commonJs,
      },
    },
  },
  preload: { build: { rolldownOptions: { input: { index: 'src/preload/index.ts' }, output: commonJs } } },
  renderer: { plugins: [react(), tailwindcss()], build: { minify: true, chunkSizeWarningLimit: 2000 } },
});
