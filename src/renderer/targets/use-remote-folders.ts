import { useEffect, useState } from 'react';
import { membersOf } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { useTargets } from '../stores/targets.ts';

/** Completions for a path on a target, or on any of a pool: the folders beside its last name. */
export function useRemoteFolders(target: string | undefined, typed: string): string[] {
  const targets = useTargets();
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1) || '~/';
  const [found, setFound] = useState<{ target: string; paths: string[] }>();
  useEffect(() => {
    if (!target) return;
    let current = true;
    const answers = membersOf(targets, target).map((name) => call('targets.folders', { name, folder }));
    Promise.any(answers).then(
      (names) => current && setFound({ target, paths: names.map((each) => folder + each) }),
      // A half-typed path is no error, and submitting the form tells of any other.
      () => {},
    );
    return () => {
      current = false;
    };
  }, [targets, target, folder]);
  return found && found.target === target ? found.paths : [];
}
