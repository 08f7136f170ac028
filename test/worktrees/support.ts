import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { makeRepository } from './repository.ts';

/** A host of puppets whose project is a repository. */
export async function repositoryHost(files?: Record<string, string>, settings?: object) {
  const world = puppetWorld(settings);
  const repository = makeRepository(world, files);
  const host = await puppetHost(world);
  const review = (id: number) => host.call('changes.get', { id, fresh: true });
  return {
    ...host,
    ...repository,
    review,
    isolated: (prompt: string, request = {}) => host.run(prompt, { isolation: 'worktree', ...request }),
    /** As "turn kind path". */
    listed: async (id: number) =>
      (await review(id)).sets.flatMap(({ turn, files }) => files.map(({ kind, path }) => `${turn} ${kind} ${path}`)),
    apply: async (id: number, choice = {}) =>
      host.call('worktrees.apply', { id, tree: (await review(id)).sets[0]?.tree ?? '', ...choice }),
  };
}
