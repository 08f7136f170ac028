import { resolve } from 'node:path';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { build, type Plugin } from 'vite';

const ROOT = resolve('src', 'renderer', 'phone');
const COMMON = { configFile: false, mode: 'phone', root: ROOT, logLevel: 'warn' } as const;
const OUTPUT = { outDir: resolve('out', 'phone'), reportCompressedSize: false };

/** Builds the phone's app into `out/phone`. In one build with the window, each would load the other's first screen. */
export function phoneApp(): Plugin {
  return {
    name: 'phone-app',
    async writeBundle() {
      await build({
        ...COMMON,
        plugins: [react(), tailwindcss()],
        build: {
          ...OUTPUT,
          emptyOutDir: true,
          license: { fileName: 'THIRD-PARTY.md' },
          chunkSizeWarningLimit: 2000,
          // When a screen is first shown, the phone may have no connection to load it over.
          rolldownOptions: { output: { codeSplitting: false } },
        },
      });
      await build({
        ...COMMON,
        build: {
          ...OUTPUT,
          emptyOutDir: false,
          // A service worker controls only the folder that it is in, and is updated by its name.
          rolldownOptions: { input: resolve(ROOT, 'worker.ts'), output: { entryFileNames: 'worker.js' } },
        },
      });
    },
  };
}
