import { type Access, ASK_FIRST, isSameAccess, READ_ONLY } from '../../shared/access.ts';
import type { ProviderInfo } from '../../shared/provider.ts';
import { describePlace } from '../../shared/target.ts';
import type { Level } from '../access/access-picker.tsx';
import { useLevels } from '../access/use-levels.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { useForm } from '../stores/new-agent-form.ts';

interface AccessChoice {
  levels: Level[];
  access: Access;
  /** Keeps a level that the person picked as the project's first offer next time. */
  remember(): Promise<void>;
}

/** The level picked now, or last time in this project, or the project's own, or asking first: the first that works. */
export function useAccess(info: ProviderInfo | undefined, place: { cwd: string; target?: string }): AccessChoice {
  const { access: picked, role, lastAccess } = useForm();
  const levels = useLevels(info?.id ?? '', place.target, info?.access ?? []);
  const lookUp = async (asked: typeof place): Promise<{ place: string; key: string; level: Access | null }> => {
    const { project, level } = await call('access.ofFolder', asked);
    return { place: describePlace(asked), key: describePlace({ ...asked, cwd: project }), level };
  };
  const { value } = useFetched(place, lookUp, { topic: 'settings' });
  // What is known of the folder that was typed before says nothing of this one.
  const project = value?.place === describePlace(place) ? value : undefined;
  const usual = role?.readOnly ? [READ_ONLY] : [project && lastAccess[project.key], project?.level];
  const works = (access: Access | null | undefined): boolean =>
    levels.some((level) => access && level.refusal === null && isSameAccess(level.access, access));
  return {
    levels,
    access: [picked, ...usual, ASK_FIRST].find(works) ?? READ_ONLY,
    async remember() {
      if (!picked) return;
      const { key } = await lookUp(place);
      useForm.setState((form) => ({ lastAccess: { ...form.lastAccess, [key]: picked } }));
    },
  };
}
