// The deb and the tar.gz, made from the unpacked app with the system's own programs. electron-builder's targets would
// download Ruby and 7-Zip, and insist on a home page.
import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { mustRun, outputOf, ROOT, SetupError } from '../scripts/setup/run.mjs';

const DEBIAN_ARCH = { x64: 'amd64', arm64: 'arm64' };
/** Debian and Ubuntu renamed some libraries with a `t64` suffix. Electron loads libnotify only when it is needed. */
const DEPENDS = [
  'libgtk-3-0t64 | libgtk-3-0',
  'libasound2t64 | libasound2',
  'libnss3',
  'libgbm1',
  'libudev1',
  'libnotify4',
  'xdg-utils',
];
const RECOMMENDS = ['git', 'bubblewrap', 'socat'];

/** electron-builder's own variable: from 0, the fastest, to 9. */
const LEVEL = Number(process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ?? 6);

const fields = (separator, values) =>
  Object.entries(values)
    .map(([name, value]) => `${name}${separator}${value}\n`)
    .join('');

const artifact = (app, { version }, arch, extension) =>
  join(dirname(app), `belay-${version}-linux-${arch}.${extension}`);

async function tarGz(app, manifest) {
  const file = artifact(app, manifest, process.arch, 'tar.gz');
  await mustRun('tar', [
    ...['tar', '--create', '--file', file, `--use-compress-program=gzip -${Math.max(LEVEL, 1)}`],
    ...['--owner=0', '--group=0', '--numeric-owner', '--mode=u=rwX,go=rX'],
    `--transform=s,^${basename(app)},${basename(file, '.tar.gz')},S`,
    ...['--directory', dirname(app), basename(app)],
  ]);
  return file;
}

async function deb(app, manifest) {
  if (outputOf(['dpkg-deb', '--version']) === null) {
    throw new SetupError('A deb needs dpkg-deb. Install dpkg, or run: npm run package -- tar.gz');
  }
  const { name, productName, version, description, author, desktopName } = manifest;
  const id = basename(desktopName, '.desktop');
  const tree = join(dirname(app), 'deb');
  const write = (path, text) => {
    mkdirSync(dirname(join(tree, path)), { recursive: true });
    writeFileSync(join(tree, path), text);
  };
  rmSync(tree, { recursive: true, force: true });
  cpSync(app, join(tree, 'opt/Belay'), { recursive: true, verbatimSymlinks: true });
  cpSync(join(ROOT, 'resources/icons/app.png'), join(tree, `usr/share/icons/hicolor/512x512/apps/${id}.png`));
  cpSync(join(import.meta.dirname, 'usr-bin-belay'), join(tree, 'usr/bin/belay'));
  const entry = {
    Type: 'Application',
    Name: productName,
    Comment: description,
    Exec: '/usr/bin/belay',
    Icon: id,
    Terminal: false,
    Categories: 'Development;',
    StartupWMClass: productName,
  };
  write(`usr/share/applications/${desktopName}`, `[Desktop Entry]\n${fields('=', entry)}`);
  const control = {
    Package: name,
    // A tilde sorts a pre-release before its release.
    Version: version.replaceAll('-', '~'),
    Architecture: DEBIAN_ARCH[process.arch],
    Maintainer: author,
    'Installed-Size': Number.parseInt(outputOf(['du', '-sk', tree]), 10),
    Depends: DEPENDS.join(', '),
    Recommends: RECOMMENDS.join(', '),
    Section: 'devel',
    Priority: 'optional',
    Description: description,
  };
  write('DEBIAN/control', fields(': ', control));
  // Whatever the builder's umask was.
  await mustRun('chmod', ['chmod', '-R', 'u=rwX,go=rX', tree]);
  chmodSync(join(tree, 'usr/bin/belay'), 0o755);
  // Chromium's sandbox falls back on this helper where user namespaces are restricted, as on Ubuntu 24.04.
  chmodSync(join(tree, 'opt/Belay/chrome-sandbox'), 0o4755);
  const file = artifact(app, manifest, control.Architecture, 'deb');
  // xz, the default, would take minutes.
  const compression = LEVEL === 0 ? ['-Znone'] : ['-Zgzip', `-z${LEVEL}`];
  await mustRun('dpkg-deb', ['dpkg-deb', '--root-owner-group', ...compression, '--build', tree, file]);
  rmSync(tree, { recursive: true });
  return file;
}

/** Each takes the unpacked app's folder and manifest, and returns the file that it made beside that folder. */
export const LINUX_FORMATS = { deb, 'tar.gz': tarGz };
