import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { localFiles } from '../machines/local-machine.ts';
import { findExecutable } from '../machines/process/lookup.ts';
import { proveUnlessKnown } from './known-proofs.ts';

afterEach(() => void vi.useRealTimers());

test.skipIf(process.platform === 'win32')(
  'a proof stands for a spare only while all that it rests on does',
  async () => {
    const { root, write } = useWorld();
    const install = (name: string) => write(join(root, 'tools', name), name, 0o755);
    const path = install('cli');
    let runs = 0;
    async function isProvenAgain({ isSpare = true, closed = '.git', settings = {}, env = {}, fails = false } = {}) {
      const machine = { files: localFiles, findExecutable };
      const cli = { path, version: '1.0.0', env: { PATH: join(root, 'tools'), ...env }, machine };
      const boundary = { closed: [closed], temporary: join(root, `run-${++runs}`, 'tmp') };
      const prove = vi.fn(() => (fails ? Promise.reject(new Error('open')) : Promise.resolve()));
      const proof = proveUnlessKnown({ cli, cwd: root, isSpare } as never, boundary as never, settings, prove);
      await (fails ? expect(proof).rejects.toThrow('open') : proof);
      return prove.mock.calls.length > 0;
    }
    const untilKnown = async () => expect([await isProvenAgain(), await isProvenAgain()]).toEqual([true, false]);

    await untilKnown();
    for (const change of [
      { isSpare: false },
      { closed: '.envrc' },
      { settings: { weaker: true } },
      { env: { A: '1' } },
    ]) {
      expect(await isProvenAgain(change), JSON.stringify(change)).toBe(true);
    }
    await isProvenAgain({ isSpare: false, fails: true });
    await untilKnown();
    install('bwrap');
    await untilKnown();
    renameSync(install('newer'), path);
    await untilKnown();
    vi.setSystemTime(Date.now() + 61 * 60_000);
    await untilKnown();
  },
);
