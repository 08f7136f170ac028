// npm runs this after every install in a checkout, and whenever it makes a package of one. Only the second needs a build.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build, ensurePackages } from './setup/packages.mjs';
import { ROOT, script } from './setup/run.mjs';

const { env } = process;

/**
 * For a git URL, npm means to install the clone's dependencies, but passes on `--global` and so links the clone
 * itself into place. It would then unpack through that link and delete the clone, leaving nothing.
 *
 * Making that link also deletes whatever was in its place. So package.json bundles a dependency, which has npm unpack
 * Belay before its other dependencies instead of alongside them.
 */
function undoGlobalLink() {
  const modules = join(env.npm_config_global_prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const place = join(modules, env.npm_package_name);
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== realpathSync(ROOT)) return;
  unlinkSync(place);
  mkdirSync(place);
}

await script(async () => {
  const source = env.npm_package_resolved;
  // The second is set during that first pass over a clone, which is followed by the packing.
  if (!source || env._PACOTE_NO_PREPARE_) return;
  // A link that the user asked for, as with `npm link`, has no source.
  if (source !== 'null' && env.npm_config_global === 'true') undoGlobalLink();
  // These describe the npm that called us, and would mislead the one that we call.
  for (const name of ['npm_package_resolved', 'npm_config_global', 'npm_config_location', 'npm_config_dry_run']) {
    delete env[name];
  }
  await ensurePackages();
  await build();
});
