import { type Access, ASK_FIRST, isWithin, narrowest, SANDBOXED } from '../../shared/access.ts';
import type { RunRequest } from '../../shared/run.ts';

type Wish = Pick<RunRequest, 'sandbox' | 'approvals'>;

/**
 * Fills in what a request leaves open from its project's level. Where the caller `mayHave` less than that level, the
 * run gets less, rather than a card or an error for something that nobody asked for.
 */
export function withProjectLevel(
  wish: Wish,
  levels: (Access | undefined)[],
  mayHave: (access: Access) => boolean,
): Wish {
  if (levels.every((level) => level === undefined)) return wish;
  const level = narrowest(levels.map((each) => each ?? ASK_FIRST));
  const given = [level, narrowest([level, SANDBOXED])].find(mayHave) ?? narrowest([level, ASK_FIRST]);
  const sandbox = wish.sandbox ?? given.sandbox;
  // A caller that asks for a wider sandbox than the project's does not inherit the project's `auto` with it.
  const reachesFurther = sandbox !== 'none' && !isWithin({ sandbox, approvals: 'ask' }, given);
  return { sandbox, approvals: wish.approvals ?? (reachesFurther ? 'ask' : given.approvals) };
}
