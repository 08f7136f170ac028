import type { ReactNode } from 'react';
import { useHost } from '../../stores/host.ts';
import { Panel, type SectionProps } from '../setting.tsx';
import { NumberSetting } from '../simple-settings.tsx';

export function LimitsSection({ values }: SectionProps): ReactNode {
  const slots = useHost(({ status }) => status?.slots.total);
  return (
    <Panel>
      <NumberSetting
        values={values}
        name="maxRuns"
        label="Turns at once"
        unit="turns"
        hint={`The rest wait in order. In force now: ${slots ?? values.maxRuns}. If BELAY_MAX_RUNS is set, it decides.`}
      />
      <NumberSetting
        values={values}
        name="maxDepth"
        label="Delegation depth"
        unit="levels"
        hint="How far agents may start agents that start agents. With 0, no run can start another."
      />
      <NumberSetting
        values={values}
        name="timeoutSec"
        label="Time limit of a turn"
        unit="seconds"
        hint="Time spent waiting for you does not count. 0 means no limit."
      />
      <NumberSetting
        values={values}
        name="graceSec"
        label="Time to exit"
        unit="seconds"
        hint="How long a finished agent may take to exit before Belay ends its processes."
      />
      <NumberSetting
        values={values}
        name="maxTokens"
        label="Budget of a run"
        unit="tokens"
        hint="For a run that names none, with all that it delegates. At the limit it waits for you. 0 means no limit."
      />
    </Panel>
  );
}
