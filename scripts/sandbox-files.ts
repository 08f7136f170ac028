import { cp } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Plugin } from 'vite';

const VENDOR = resolve('node_modules', '@anthropic-ai', 'sandbox-runtime', 'vendor');
const OUT = resolve('out', 'main', 'sandbox');

/** Copies the programs that the sandbox runtime starts, which a bundle cannot hold. */
export function sandboxFiles(): Plugin {
  return {
    name: 'sandbox-files',
    async closeBundle() {
      for (const processor of ['x64', 'arm64'])
        await cp(resolve(VENDOR, 'seccomp', processor), resolve(OUT, processor), { recursive: true });
      await cp(resolve(VENDOR, 'java-proxy-agent', 'srt-proxy-agent.jar'), resolve(OUT, 'proxy-agent.jar'));
    },
  };
}
