import { followWatched } from './stores/watched.ts';
import './host/no-eval.ts';
import './styles.css';
import { createRoot } from 'react-dom/client';
import { followReading } from './agents/attention/reading.ts';
import { followCommands } from './palette/commands.ts';
import { followRules } from './rules/store.ts';
import { App } from './shell/app.tsx';
import { followApprovals } from './stores/approvals.ts';
import { loadDrafts } from './stores/drafts.ts';
import { followHost } from './stores/host.ts';
import { followPanes, revealRun } from './stores/panes.ts';
import { followProviders } from './stores/providers.ts';
import { followRuns } from './stores/runs.ts';
import { followTerminals } from './stores/terminals.ts';
import { keepFocus } from './ui/focus.ts';
import { detectScreenReader } from './ui/screen-reader-mode.ts';
import { attempt } from './ui/toasts.tsx';

keepFocus();
detectScreenReader();
followCommands();
followPanes();
followRuns();
followReading();
followRules();
followProviders();
followTerminals();
followWatched();
followHost((runId) => attempt(revealRun(runId)));

// A terminal measures its cells once, so its font must be there first.
await Promise.all([document.fonts.load('12px "JetBrains Mono Variable"'), loadDrafts()]);
followApprovals();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
