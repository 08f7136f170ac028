// node packaging/pack.mjs ELECTRON_DIST [TARGET...], after a build. `npm run package` calls it.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, Platform } from 'electron-builder';
import { ROOT, readJson, say, script } from '../scripts/setup/run.mjs';
import { builderConfig } from './config.mjs';
import { LINUX_FORMATS } from './linux.mjs';

const STAGE = join(ROOT, 'dist', 'stage');
const PTY = join('node_modules', 'node-pty');
const KOFFI = join('node_modules', 'koffi');
const KOFFI_BINARY = join('node_modules', '@koromix', `koffi-${process.platform}-${process.arch}`);

/** The npm package depends on Node and Electron. The app is Electron, so it gets a manifest of its own. */
function stage() {
  rmSync(STAGE, { recursive: true, force: true });
  mkdirSync(STAGE, { recursive: true });
  const parts = [
    ...['main', 'preload', 'renderer', 'phone'].map((part) => join('out', part)),
    'resources',
    ...['lib', join('prebuilds', `${process.platform}-${process.arch}`)].map((part) => join(PTY, part)),
    ...['package.json', 'index.cjs', 'src/koffi/index.cjs', 'src/koffi/src/static.cjs'].map((part) =>
      join(KOFFI, part),
    ),
    KOFFI_BINARY,
  ];
  const filter = (path) => !/\.(pdb|map|test\.js)$/.test(basename(path));
  for (const part of parts) cpSync(join(ROOT, part), join(STAGE, part), { recursive: true, filter });

  const write = (folder, manifest) => writeFileSync(join(STAGE, folder, 'package.json'), JSON.stringify(manifest));
  // Its one dependency is for compiling it.
  const pty = { ...readJson(join(ROOT, PTY, 'package.json')), dependencies: {} };
  write(PTY, pty);
  const koffi = readJson(join(ROOT, KOFFI, 'package.json'));
  const { name, productName, desktopName, version, description, license, main } = readJson(join(ROOT, 'package.json'));
  const manifest = {
    ...{ name, productName, desktopName, version, description, license, main },
    author: 'The Belay contributors',
    dependencies: { [pty.name]: pty.version, [koffi.name]: koffi.version },
  };
  write('.', manifest);
  return manifest;
}

await script(async () => {
  const [electronDist, ...asked] = process.argv.slice(2);
  const ownFormats = process.platform === 'linux' ? Object.keys(LINUX_FORMATS) : [];
  const targets = asked.length > 0 ? asked : ownFormats;
  const manifest = stage();
  await build({
    projectDir: ROOT,
    targets: Platform.current().createTarget([...new Set(targets.map((to) => (ownFormats.includes(to) ? 'dir' : to)))]),
    config: builderConfig(STAGE, electronDist),
    publish: 'never',
  });
  rmSync(STAGE, { recursive: true });
  const unpacked = join(ROOT, 'dist', process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`);
  for (const format of ownFormats.filter((each) => targets.includes(each))) {
    say(`Made ${await LINUX_FORMATS[format](unpacked, manifest)}`);
  }
});
