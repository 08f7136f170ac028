import type { InstalledCli } from '../../providers/installed-cli.ts';

/** Where asdf, mise, nodenv, proto, Scoop and Volta keep theirs. */
const SHIM = /[\\/](?:shims|\.?volta)[\\/]/i;
const NODE_SCRIPT = /^#!\s*\/usr\/bin\/env node\r?\n/;

/**
 * Whether it may matter in which folder the CLI starts. A version manager's shim and a wrapper script can choose the
 * version and the variables by it, and a spare would have those of no project.
 */
export async function dependsOnFolder({ machine, executable, env }: InstalledCli): Promise<boolean> {
  if (SHIM.test(executable.path) || SHIM.test(executable.file) || /\.(?:cmd|bat)$/i.test(executable.file)) return true;
  const start = (await machine.files.read(executable.file, 64))?.toString('latin1');
  if (start === undefined) return true;
  if (!start.startsWith('#!')) return false;
  const node = NODE_SCRIPT.test(start) && (await machine.findExecutable('node', env));
  return !node || SHIM.test(node.path);
}
