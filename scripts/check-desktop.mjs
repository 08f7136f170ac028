// npm run check:desktop [-- Playwright's arguments]
// Builds the deb and the tar.gz, and tries them and the checkout on X11 and Wayland, as an ordinary user.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packageApp } from './setup/app-package.mjs';
import { distOf, ensureElectron } from './setup/electron.mjs';
import { runIsolated } from './setup/isolate.mjs';
import { ensurePackages, ensureTestClis, npmCommand } from './setup/packages.mjs';
import { IS_ROOT, mustRun, ROOT, SetupError, say, script, tool } from './setup/run.mjs';
import { desktopNeeds, ensureSystemPackages } from './setup/system.mjs';

const DIST = join(ROOT, 'dist');
const RESULTS = join(ROOT, 'test-results', 'desktop');
const built = () => readdirSync(DIST).filter((name) => name.startsWith('belay-'));
const builtAs = (extension) =>
  join(
    DIST,
    built().find((name) => name.endsWith(extension)),
  );

async function buildPackages() {
  mkdirSync(DIST, { recursive: true });
  const earlier = built();
  if (earlier.length > 0) say(`Deleting ${earlier.join(' and ')} in dist`);
  for (const name of earlier) rmSync(join(DIST, name));
  process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL = '0';
  await packageApp([]);
}

/** Returns the `Install`s of `e2e/shipped/installs.ts`. Root's deb is installed later, where nothing else sees it. */
async function unpack(folder) {
  const [archive, deb] = [join(folder, 'Mes applis à moi'), IS_ROOT ? '/' : join(folder, 'deb')];
  mkdirSync(archive);
  await mustRun('tar', ['tar', '-xzf', builtAs('.tar.gz'), '--strip-components=1', '-C', archive]);
  if (!IS_ROOT) {
    say('Only root can try installing the deb, so it is unpacked instead');
    await mustRun('dpkg-deb', ['dpkg-deb', '--extract', builtAs('.deb'), deb]);
  }
  // Either may lie in root's home.
  const [node, root] = [join(folder, 'node'), join(folder, 'checkout')];
  cpSync(realpathSync(npmCommand()[0]), node);
  // As npm does when it installs a command.
  chmodSync(join(ROOT, 'out', 'main', 'belay.cjs'), 0o755);
  const packaged = (name, resources) => ({ name, resources, command: join(resources, 'bin', 'belay') });
  return [
    { ...packaged('the deb', join(deb, 'opt/Belay/resources')), ...(IS_ROOT && { command: '/usr/bin/belay' }) },
    packaged('the tar.gz', join(archive, 'resources')),
    { name: "npm's", command: join(root, 'out', 'main', 'belay.cjs'), root, node },
  ];
}

await script(async () => {
  if (process.platform !== 'linux') throw new SetupError('This check needs Linux.');
  await ensurePackages();
  await ensureTestClis();
  const electron = await ensureElectron();
  await ensureSystemPackages(desktopNeeds(electron));
  await buildPackages();

  const folder = mkdtempSync('/var/tmp/belay-desktop-');
  try {
    const installs = await unpack(folder);
    const playwright = tool('@playwright/test', 'playwright').map((path) => relative(ROOT, path));
    const command = [...playwright, 'test', '-c', 'e2e/desktop', '--output', join(folder, 'results', 'all')];
    const code = await runIsolated(['sh', 'e2e/desktop/as-user.sh', ...command, ...process.argv.slice(2)], {
      BELAY_INSTALLS: JSON.stringify(installs),
      LANE_FOLDER: folder,
      LANE_ELECTRON: distOf(electron),
      ...(IS_ROOT ? { LANE_DEB: builtAs('.deb') } : { LANE_UID: process.getuid(), LANE_GID: process.getgid() }),
    });
    rmSync(RESULTS, { recursive: true, force: true });
    cpSync(join(folder, 'results'), RESULTS, { recursive: true });
    say(`Screenshots are in ${relative(ROOT, RESULTS)}`);
    return code;
  } finally {
    // Barely compressed, so not for handing out.
    for (const name of built()) rmSync(join(DIST, name));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
});
