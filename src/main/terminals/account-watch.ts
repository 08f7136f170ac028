import { isAccountTerminal, type TerminalInfo } from '../../shared/terminal.ts';
import { withDeadline } from '../deadline.ts';
import type { ProviderService } from '../providers/service.ts';
import type { TerminalSession } from './session.ts';

const CHECK_EVERY_MS = 3000;

/** Keeps a provider's status true while a person signs in or out, which a signed-out CLI's own interface offers too. */
export async function watchAccount(
  info: TerminalInfo,
  session: Pick<TerminalSession, 'exited' | 'outputs'>,
  providers: Pick<ProviderService, 'status'>,
  isQuitting: () => boolean,
): Promise<void> {
  const { provider, target } = info;
  if (provider === null) return;
  const exited = session.exited.then(() => true);
  let status = await providers.status(provider, false, target);
  const isPending = (): boolean => isAccountTerminal(info) || status.signedIn === false;
  // A CLI with an expired token still reports its account. Checking it would release the paused runs, only to fail.
  const canTell = (): boolean => !status.paused || status.signedIn === false;

  let seen = 0;
  while (isPending() && canTell() && !(await withDeadline(exited, CHECK_EVERY_MS, () => false))) {
    // A sign-in that has printed nothing new has not moved on, and each check starts a process.
    if (session.outputs === seen || isQuitting()) continue;
    seen = session.outputs;
    status = await providers.status(provider, true, target);
  }
  if (!isPending()) return;
  await exited;
  if (!isQuitting()) await providers.status(provider, true, target);
}
