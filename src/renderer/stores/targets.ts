import type { Targets } from '../../shared/target.ts';
import { useHost } from './host.ts';

const NONE: Targets = {};

export function useTargets(): Targets {
  return useHost(({ settings }) => settings?.values.targets ?? NONE);
}

/** A remembered choice, for as long as Settings has it. */
export function useKnownTarget(name: string | undefined): string | undefined {
  const targets = useTargets();
  return name !== undefined && Object.hasOwn(targets, name) ? name : undefined;
}
