import { strict as assert } from 'node:assert';
import { execFile } from 'node:child_process';
import { linkSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { serve } from '../test/support/belay.ts';
import { makeWorld } from '../test/support/world.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { type Figure, interleavedMedians, percentile, ratioOf, timed } from './measure.ts';

const WORDS = 'account basket checkout delivery invoice message order payment search session'.split(' ');
const KINDS = 'button dialog handler list model parser query store view worker'.split(' ');
const SOUGHT = 'packages/order-view/src/basket/store/payment-dialog.ts';
const TYPED = 'order-view/basket/store/payment-dialog';

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    const { git, write } = makeRepository(world);
    const pairs = (between: string): string[] => WORDS.flatMap((word) => KINDS.map((kind) => word + between + kind));
    for (const name of pairs('-')) {
      const manifest = join('packages', name, 'package.json');
      write(manifest, '{}');
      for (const [at, folder] of pairs('/').entries()) {
        const path = join(world.project, 'packages', name, 'src', folder);
        mkdirSync(path, { recursive: true });
        // Links are much quicker to make than files.
        for (const word of WORDS) {
          linkSync(join(world.project, manifest), join(path, `${word}-${KINDS[(at + 4) % KINDS.length]}.ts`));
        }
      }
    }
    git('add', '.');
    const { call } = await serve(world);
    const list = ['ls-files', '--cached', '--others', '--exclude-standard'];
    const options = { cwd: world.project, env: world.env, maxBuffer: 2 ** 26 };

    let round = 0;
    let cwd = world.project;
    const find = (query: string): Promise<string[]> => call('runs.findFiles', { cwd, query, limit: 30 });
    const { first, key, listing } = await interleavedMedians(5, {
      first() {
        // The host keeps a list by the folder as it is spelt.
        cwd = world.project + '/.'.repeat(++round);
        return timed(() => find(TYPED.slice(0, 1)));
      },
      async key() {
        const times: number[] = [];
        for (let typed = 2; typed <= TYPED.length; typed++) times.push(await timed(() => find(TYPED.slice(0, typed))));
        assert.equal((await find(TYPED))[0], SOUGHT);
        return percentile(times, 0.95);
      },
      listing: () => timed(() => promisify(execFile)('git', list, options)),
    });
    const beside = '`git ls-files` of the same files';
    return [
      { measure: 'The first `@` among 100,000 files', beside, ...ratioOf(first, listing), target: { atMost: 5 } },
      { measure: 'Each key after it, 95th percentile', beside, ...ratioOf(key, listing), target: { atMost: 0.5 } },
    ];
  } finally {
    await world.dispose();
  }
}
