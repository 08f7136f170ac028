import { resolve } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { build, type Plugin } from 'vite';

const ROOT = resolve('src', 'renderer', 'phone');

/** Builds the phone's app into `out/phone`. In one build with the window, each would load the other's first screen. */
export function phoneApp(): Plugin {
  return {
    name: 'phone-app',
    async writeBundle() {
      await build({
        configFile: false,
        mode: 'phone',
        root: ROOT,
        logLevel: 'warn',
        plugins: [react(), tailwindcss()],
        build: {
          outDir: resolve('out', 'phone'),
          emptyOutDir: true,
          license: { fileName: 'THIRD-PARTY.md' },
          chunkSizeWarningLimit: 2000,
          reportCompressedSize: false,
          rolldownOptions: {
            input: { index: resolve(ROOT, 'index.html'), worker: resolve(ROOT, 'worker.ts') },
            // A service worker controls only the folder that it is in, and is updated by its name.
            output: { entryFileNames: ({ name }) => (name === 'worker' ? 'worker.js' : 'assets/[name]-[hash].js') },
          },
        },
      });
    },
  };
}
