// Installs the working tree with `npm install -g`, in each way that the docs give, and tries the results on the Node
// that runs npm. The installs need the registry; Belay itself runs isolated, as in the tests.
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { distOf, ensureElectron } from './setup/electron.mjs';
import { checkInstalls } from './setup/installs.mjs';
import { ensureTestSetup } from './setup/isolate.mjs';
import { build, npmCommand } from './setup/packages.mjs';
import { mustRun, outputOf, ROOT, say, script, withoutNpm } from './setup/run.mjs';

/** A repository of the working tree, so that changes not yet committed are checked too. */
async function snapshot(cwd) {
  const files = outputOf(['git', '-C', ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(cwd, file));
  }
  const settings = ['user.name=Check', 'user.email=check@example.invalid', 'commit.gpgsign=false'];
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qnm', 'Snapshot'],
  ]) {
    await mustRun('git', ['git', ...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd });
  }
}

await script(async () => {
  await ensureTestSetup();
  await build();
  const [node] = npmCommand();
  // Spares each install a download of Electron.
  const env = { ...withoutNpm(process.env), ELECTRON_OVERRIDE_DIST_PATH: distOf(await ensureElectron()) };
  say(`The system's Node is ${outputOf([node, '--version']).trim()}`);

  return checkInstalls(async (folder) => {
    async function install(name, prefixName, ...args) {
      say(`Installing ${name}`);
      const prefix = join(folder, prefixName);
      const command = npmCommand('install', '-g', '--prefix', prefix, '--loglevel=error', ...args);
      await mustRun('npm install', command, { cwd: folder, env });
      return { name, node, command: join(prefix, 'bin', 'belay'), root: join(prefix, 'lib', 'node_modules', 'belay') };
    }

    const source = join(folder, 'source');
    await snapshot(source);
    await mustRun('npm pack', npmCommand('pack', '--loglevel=error'), { cwd: source, env });
    const packed = join(
      source,
      readdirSync(source).find((name) => name.endsWith('.tgz')),
    );
    const fromFile = await install('the packed file', 'file', packed);
    const fromGit = await install('a git URL', 'git', `git+${pathToFileURL(source)}`);
    const bare = await install('the packed file without its scripts', 'bare', '--ignore-scripts', packed);
    const repaired = await install('an install repaired by hand', 'repaired', '--ignore-scripts', packed);
    await mustRun('The repair', [node, join(repaired.root, 'scripts', 'install-runtimes.mjs')], { cwd: folder, env });
    return [fromFile, fromGit, repaired, { ...bare, lacksRuntimes: true }];
  });
});
