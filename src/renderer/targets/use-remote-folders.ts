import { useEffect, useState } from 'react';
import { membersOf } from '../../shared/target.ts';
import { call } from '../host/connection.ts';
import { useTargets } from './use-targets.ts';

/** Completions for a path on a target: the folders beside its last name. */
export function useRemoteFolders(target: string | undefined, typed: string): string[] {
  const targets = useTargets();
  const [name] = target ? membersOf(targets, target) : [];
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1) || '~/';
  const [found, setFound] = useState<{ name: string; paths: string[] }>();
  useEffect(() => {
    if (!name) return;
    let current = true;
    call('targets.folders', { name, folder }).then(
      (names) => current && setFound({ name, paths: names.map((each) => folder + each) }),
      // A half-typed path is no error, and submitting the form tells of any other.
      () => {},
    );
    return () => {
      current = false;
    };
  }, [name, folder]);
  return found && found.name === name ? found.paths : [];
}
