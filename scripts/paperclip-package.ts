import { copyFile, rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { build, type Plugin } from 'vite';
import manifest from '../package.json' with { type: 'json' };

const OUT = resolve('out', 'paperclip');

const PACKAGE = {
  name: 'belay-paperclip',
  version: manifest.version,
  description: "Runs Paperclip's agents through Belay",
  license: manifest.license,
  type: 'module',
  exports: { '.': './index.js', './ui-parser': './ui-parser.cjs' },
  paperclip: { adapterUiParser: '1.0.0' },
};

async function bundle(entry: string, format: 'es' | 'cjs', entryFileNames: string): Promise<void> {
  await build({
    configFile: false,
    logLevel: 'warn',
    define: { BUILT_BELAY: JSON.stringify(resolve('out', 'main', 'belay.cjs')) },
    ssr: { noExternal: true },
    build: {
      ssr: resolve('src', 'paperclip', entry),
      outDir: OUT,
      emptyOutDir: false,
      license: format === 'es' && { fileName: 'THIRD-PARTY.md' },
      // The adapter borrows single functions from the host's files, and needs nothing else that they import.
      rolldownOptions: { treeshake: { moduleSideEffects: false }, output: { format, entryFileNames } },
    },
  });
}

/** Emits `out/paperclip`, a package that depends on nothing, after the host's own build. */
export function paperclipPackage(): Plugin {
  return {
    name: 'paperclip-package',
    async closeBundle() {
      await rm(OUT, { recursive: true, force: true });
      await bundle('index.ts', 'es', 'index.js');
      await bundle('ui-parser.ts', 'cjs', 'ui-parser.cjs');
      await copyFile('LICENSE', resolve(OUT, 'LICENSE'));
      await writeFile(resolve(OUT, 'package.json'), `${JSON.stringify(PACKAGE, null, 2)}\n`);
    },
  };
}
