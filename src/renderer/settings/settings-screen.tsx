import { Copy } from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import type { SettingsState } from '../../shared/settings.ts';
import { ConnectSection } from '../connect/connect-section.tsx';
import { call } from '../host/connection.ts';
import { useHost, useShortFolder } from '../stores/host.ts';
import { SECTION_IDS, SECTION_LABELS, type SectionId, showSettings, useSection } from '../stores/navigation.ts';
import { IconButton } from '../ui/button.tsx';
import { useKeptScroll } from '../ui/kept.ts';
import { Risk } from '../ui/text.tsx';
import { announce, attempt } from '../ui/toasts.tsx';
import { AccessSection } from './sections/access.tsx';
import { AgentsSection } from './sections/agents.tsx';
import { GeneralSection } from './sections/general.tsx';
import { HistorySection } from './sections/history.tsx';
import { LimitsSection } from './sections/limits.tsx';
import { PhoneSection } from './sections/phone.tsx';
import { ProjectsSection } from './sections/projects.tsx';
import { TargetsSection } from './sections/targets.tsx';
import { WatchSection } from './sections/watch.tsx';
import type { SectionProps } from './setting.tsx';

const VIEWS: Record<SectionId, ComponentType<SectionProps>> = {
  general: GeneralSection,
  connect: ConnectSection,
  watch: WatchSection,
  phone: PhoneSection,
  access: AccessSection,
  projects: ProjectsSection,
  limits: LimitsSection,
  agents: AgentsSection,
  targets: TargetsSection,
  history: HistorySection,
};

function FileNote({ path, problem }: SettingsState): ReactNode {
  const shown = useShortFolder(path);
  const copy = (): void => attempt(call('desktop.copy', { text: path }).then(() => announce('Copied the path')));
  return (
    <div className="flex min-h-6 items-center gap-1 text-xs text-muted">
      {problem ? (
        <Risk>Belay changes nothing here until you mend {shown}. These are the last good values, or the defaults.</Risk>
      ) : (
        <p className="wrap-anywhere">Saved as you go to {shown}, which you can also edit by hand.</p>
      )}
      <IconButton icon={Copy} label="Copy the file’s path" onClick={copy} />
    </div>
  );
}

export function SettingsScreen(): ReactNode {
  const settings = useHost((state) => state.settings);
  const current = useSection((state) => state.id);
  const scroller = useKeptScroll(`settings ${current}`);
  const View = VIEWS[current];
  return (
    <>
      <nav aria-label="Sections" className="w-48 shrink-0 space-y-0.5 overflow-y-auto border-r px-2 py-4 lg:w-62">
        {SECTION_IDS.map((section) => (
          <button
            key={section}
            type="button"
            aria-current={section === current ? 'page' : undefined}
            className={`block w-full rounded-md px-2.5 py-1.5 text-left ${section === current ? 'bg-raised' : 'text-muted hover:text-ink'}`}
            onClick={() => showSettings(section)}
          >
            {SECTION_LABELS[section]}
          </button>
        ))}
      </nav>
      <section
        key={current}
        ref={scroller}
        aria-label={SECTION_LABELS[current]}
        className="relative min-w-0 flex-1 overflow-y-auto p-5"
      >
        <div className="max-w-3xl space-y-2">
          <h2 className="text-base font-semibold">{SECTION_LABELS[current]}</h2>
          {settings && current !== 'connect' && <FileNote {...settings} />}
          {current !== 'connect' && settings?.warnings.map((warning) => <Risk key={warning}>{warning}</Risk>)}
          {settings && <View values={settings.values} />}
        </div>
      </section>
    </>
  );
}
