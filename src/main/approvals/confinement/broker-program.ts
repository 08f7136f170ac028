// The broker must run on the machine that it confines. A target gets a copy for as long as its connection lasts.
import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import lt from 'semver/functions/lt.js';
import { builtScript, RUN_AS_NODE, unpackedPath } from '../../installation.ts';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import { childEnvironment, type Environment } from '../../machines/process/environment.ts';
import { collectOutput, type Launch } from '../../machines/process/scope.ts';
import { splitPath } from './project-path.ts';

const BROKER = 'sandbox-broker';
/** The oldest that the sandbox runtime supports. */
const MIN_NODE = '22.12.0';
/** On any other, the runtime would go on without the filter that closes Unix sockets. */
const FILTERED_PROCESSORS = ['x64', 'arm64'];
const DESCRIBE_NODE = "'node ' + process.versions.node + ' ' + process.arch";
/** An archive that was cut short does not unpack. */
const UNPACK = `const fs = require('fs'), path = require('path'), chunks = [];
process.stdin.on('data', (chunk) => chunks.push(chunk)).on('end', () => {
  for (const [name, content] of JSON.parse(require('zlib').gunzipSync(Buffer.concat(chunks)))) {
    fs.mkdirSync(path.dirname(name), { recursive: true, mode: 0o700 });
    fs.writeFileSync(name, content, { encoding: 'latin1', mode: 0o700 });
  }
});`;

export interface BrokerProgram extends Pick<Launch, 'file' | 'args' | 'env'> {
  /** Holds programs that start inside the sandbox, though it lies in a hidden folder. */
  visible: string[];
}

/** By connection. Each resolves to the folder of the copy. */
const copies = new WeakMap<Machine, Promise<string>>();

/** Throws with what the machine lacks. `project` has the folders from which no program may come. */
export async function brokerOn(machine: Machine, scope: MachineScope, project: string[]): Promise<BrokerProgram> {
  const env = childEnvironment(machine.env, []);
  if (machine.target === undefined) {
    return { file: process.execPath, args: [builtScript(BROKER)], env: { ...env, ...RUN_AS_NODE }, visible: [] };
  }
  // A version manager's shim looks for more programs on this.
  env.PATH = (await splitPath(machine, env.PATH ?? '', project)).others;
  const { file, processor } = await findNode(machine, scope, env);
  const copy = copies.get(machine) ?? copyTo(machine, { file, env }, processor);
  copies.set(machine, copy);
  const folder = await copy.catch((error: unknown) => {
    if (copies.get(machine) === copy) copies.delete(machine);
    throw error;
  });
  return { file, args: [posix.join(folder, `${BROKER}.cjs`)], env, visible: [posix.join(folder, 'sandbox')] };
}

async function findNode(
  machine: Machine,
  scope: MachineScope,
  env: Environment,
): Promise<{ file: string; processor: string }> {
  const needed = `it needs Node ${MIN_NODE} or later there`;
  const { file } = (await machine.findExecutable('node', env)) ?? {};
  if (!file) throw new Error(`${needed}, and "node" was not found`);
  const { stdout, stderr } = await scope.exec({ file, args: ['-p', DESCRIBE_NODE], env, cwd: machine.neutralFolder });
  const [, version, processor = ''] = /^node (\d+\.\d+\.\d+)\S* (\w+)$/m.exec(stdout) ?? [];
  if (!version) throw new Error(`${needed}, and ${file} does not run. ${stderr}`);
  if (lt(version, MIN_NODE)) throw new Error(`${needed}, and ${file} is ${version}`);
  if (machine.platform === 'linux' && !FILTERED_PROCESSORS.includes(processor)) {
    throw new Error(`it cannot close Unix sockets on the processor ${processor}`);
  }
  return { file, processor };
}

/** In a scope of its own, since other runs wait for the same copy. */
async function copyTo(machine: Machine, node: Pick<Launch, 'file' | 'env'>, processor: string): Promise<string> {
  // Laid out as here, which is how the broker finds its programs.
  const folder = posix.join(machine.privateFolder, 'out', 'main');
  const files = await scriptsOf(BROKER);
  for (const name of ['proxy-agent.jar', ...(machine.platform === 'linux' ? [`${processor}/apply-seccomp`] : [])]) {
    files.set(`sandbox/${name}`, await readFile(unpackedPath('out', 'main', 'sandbox', name), 'latin1'));
  }
  const archive = await promisify(gzip)(JSON.stringify([...files].map(([name, text]) => [`${folder}/${name}`, text])));
  const scope = machine.openScope();
  try {
    const started = scope.spawn({ ...node, args: ['-e', UNPACK], cwd: machine.neutralFolder });
    started.child.stdin.end(archive);
    const [{ code, stderr }, { error }] = await Promise.all([collectOutput(started), started.ended]);
    if (error) throw error;
    if (code !== 0) throw new Error(`its files could not be copied there. ${/^\w*Error.*/m.exec(stderr) ?? stderr}`);
    return folder;
  } finally {
    await scope.kill();
  }
}

/** An entry of the build, and the chunks that it loads, by file name. Each byte is one character. */
async function scriptsOf(entry: string): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  const names = new Set([entry]);
  for (const name of names) {
    const text = await readFile(builtScript(name), 'latin1');
    scripts.set(`${name}.cjs`, text);
    for (const [, chunk = ''] of text.matchAll(/\brequire\("\.\/([\w.-]+)\.cjs"\)/g)) names.add(chunk);
  }
  return scripts;
}
