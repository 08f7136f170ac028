import { useShallow } from 'zustand/shallow';
import { useFaults } from '../host/follow.ts';
import { useHost } from './host.ts';

/** What is wrong with Belay as a whole, as sentences for banners. */
export function useProblems(): string[] {
  const fault = useFaults((faults) => Object.values(faults).find(Boolean));
  const problems = useHost(useShallow(({ status, settings }) => [status?.problem, settings?.problem]));
  const lost = fault && `Belay has lost touch with its host and keeps trying, so this may be out of date. ${fault}`;
  return [...new Set([lost, ...problems])].filter((problem) => typeof problem === 'string');
}
