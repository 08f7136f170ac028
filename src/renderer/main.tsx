import './host/no-eval.ts';
import './styles.css';
import { createRoot } from 'react-dom/client';
import { followCommands } from './palette/commands.ts';
import { followRules } from './rules/store.ts';
import { App } from './shell/app.tsx';
import { followApprovals } from './stores/approvals.ts';
import { followHost } from './stores/host.ts';
import { followPanes, showRun } from './stores/panes.ts';
import { followProviders } from './stores/providers.ts';
import { followRuns } from './stores/runs.ts';
import { followTerminals } from './stores/terminals.ts';
import { attempt } from './ui/toasts.tsx';

followCommands();
followPanes();
followRuns();
followApprovals();
followRules();
followProviders();
followTerminals();
followHost((runId) => attempt(showRun(runId)));

// A terminal measures its cells once, so its font must be there first.
await document.fonts.load('12px "JetBrains Mono Variable"');
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
