import { TriangleAlert } from 'lucide-react';
import { type ReactNode, Suspense } from 'react';
import { AwaySummary } from '../agents/attention/away-summary.tsx';
import { InterruptedNotice } from '../agents/interrupted-notice.tsx';
import { RunDialogs } from '../agents/list/run-dialogs.tsx';
import { UndoDialog } from '../changes/undo/undo-dialog.tsx';
import { TurnDialogs } from '../fork/turn-dialogs.tsx';
import { NewAgentDialog } from '../new-agent/new-agent-dialog.tsx';
import { KeySheet } from '../palette/key-sheet.tsx';
import { Palette } from '../palette/palette.tsx';
import { SignInNotices } from '../providers/sign-in-notices.tsx';
import { ConfirmChange } from '../settings/confirm-change.tsx';
import { useNavigation } from '../stores/navigation.ts';
import { useProblems } from '../stores/problems.ts';
import { NewTerminalDialog } from '../terminals/new-terminal-dialog.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Narrator } from './narrator.tsx';
import { SCREENS } from './screens.tsx';
import { StatusBar } from './status-bar.tsx';
import { TopBar } from './top-bar.tsx';

function Banners(): ReactNode {
  return useProblems().map((problem) => (
    <div key={problem} role="alert" className="flex shrink-0 gap-2 border-b bg-bad-wash px-3.5 py-2">
      <TriangleAlert size={15} className="mt-0.5 shrink-0 text-bad" />
      <p className="line-clamp-6 whitespace-pre-wrap wrap-anywhere">{problem}</p>
    </div>
  ));
}

export function App(): ReactNode {
  const screen = useNavigation((state) => state.screen);
  const Screen = SCREENS[screen];
  return (
    <div className="flex h-screen flex-col">
      <TopBar current={screen} />
      <Banners />
      <SignInNotices />
      <InterruptedNotice />
      <main className="flex min-h-0 flex-1">
        <Suspense key={screen}>
          <Screen />
        </Suspense>
      </main>
      <StatusBar />
      <NewAgentDialog />
      <NewTerminalDialog />
      <ConfirmChange />
      <UndoDialog />
      <TurnDialogs />
      <RunDialogs />
      <AwaySummary />
      <KeySheet />
      <Narrator />
      <Palette />
      <Toasts />
    </div>
  );
}
