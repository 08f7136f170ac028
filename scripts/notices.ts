import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE_IMPORT = /^@import "((?:@[\w-]+\/)?[\w-]+)/gm;

/** Vite lists the licences of bundled scripts only. This adds those of the fonts and styles that the page imports. */
export function stylesheetNotices(): Plugin {
  return {
    name: 'stylesheet-notices',
    generateBundle() {
      const imports = readFileSync(resolve('src', 'renderer', 'styles.css'), 'utf8').matchAll(PACKAGE_IMPORT);
      const notices = [...imports].map(
        ([, name = '']) => `## ${name}\n\n${readFileSync(resolve('node_modules', name, 'LICENSE'), 'utf8')}`,
      );
      const source = ['# Licences of the bundled fonts and styles', ...notices].join('\n\n');
      this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-STYLES.md', source });
    },
  };
}
