import { isSandboxed } from '../../shared/access.ts';
import type { ProviderInfo } from '../../shared/provider.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import type { Level } from './access-picker.tsx';

/** A provider's levels, with what a trial of its sandbox on that machine has shown. */
export function useLevels(provider: string, target: string | undefined, levels: ProviderInfo['access']): Level[] {
  const { value } = useFetched(
    { provider, target },
    async (asked) => ({ ...asked, ...(await call('access.proof', asked)) }),
    { topic: 'providers', onReturn: true },
  );
  const proof = value?.provider === provider && value.target === target ? value : undefined;
  return levels.map((level) =>
    proof && isSandboxed(level.access)
      ? { ...level, refusal: level.refusal ?? proof.problem, recommended: proof.proven, caveat: proof.caveat }
      : level,
  );
}
