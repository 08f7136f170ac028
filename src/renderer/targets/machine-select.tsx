import type { ReactNode } from 'react';
import { machineNames, targetNamed } from '../../shared/target.ts';
import { useTargets } from '../stores/targets.ts';
import { Select } from '../ui/field.tsx';

interface MachineSelectProps {
  /** Unset for this computer. */
  value: string | undefined;
  /** Whether pools are offered too. */
  pools?: boolean;
  onChange(target: string | undefined): void;
}

/** Shows nothing to someone who has no targets. */
export function MachineSelect({ value, pools = false, onChange }: MachineSelectProps): ReactNode {
  const targets = useTargets();
  const offered = pools ? Object.keys(targets) : machineNames(targets);
  const options = offered.map((name) => ({ value: name, label: targetNamed(targets, name) ? name : `${name} (pool)` }));
  if (value && !offered.includes(value)) options.push({ value, label: `${value} (not in Settings)` });
  if (options.length === 0) return null;
  return (
    <Select
      label="Machine"
      value={value ?? ''}
      options={[{ value: '', label: 'This computer' }, ...options]}
      onChange={(name) => onChange(name || undefined)}
    />
  );
}
