import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Access } from '../../shared/access.ts';
import type { AgentInfo } from '../../shared/provider.ts';
import { openNewAgent } from './navigation.ts';

/** Without a model, the provider's default. */
export interface AgentChoice {
  provider: string;
  model?: string;
}

export interface NewAgentForm {
  /** Empty for the first usable one. Likewise, an empty model, effort or budget means the default. */
  provider: string;
  model: string;
  effort: string;
  role?: AgentInfo;
  maxTokens: string;
  /** The folder on this computer. */
  cwd: string;
  target?: string;
  /** The folder on each target. */
  remoteFolders: Record<string, string>;
  /** Unset until the person picks a level. */
  access?: Access;
  /** By project: the level that was last picked there. It opens nothing to anyone else. */
  lastAccess: Record<string, Access>;
  plan: boolean;
  worktree: boolean;
  /** The other agents that get the same prompt, to compare. */
  rivals: AgentChoice[];
  showsOptions: boolean;
  /** Until an agent has been started here, the provider and the level are asked for and not folded. */
  hasStarted: boolean;
}

/** What is cleared once a run has started. */
export const PER_RUN = { role: undefined, maxTokens: '', access: undefined, plan: false, rivals: [] };

/** What one CLI offers, another may not, nor its copy on another machine. */
export const PER_CLI = { model: '', effort: '', role: undefined, access: undefined };

/** A store, so that closing the dialog by mistake loses no choice. The prompt is a draft. */
export const useForm = create<NewAgentForm>()(
  persist(
    (): NewAgentForm => ({
      provider: '',
      model: '',
      effort: '',
      cwd: '',
      remoteFolders: {},
      lastAccess: {},
      worktree: false,
      showsOptions: false,
      hasStarted: false,
      ...PER_RUN,
    }),
    {
      name: 'new-agent',
      partialize: ({ provider, cwd, target, remoteFolders, lastAccess, showsOptions, hasStarted }) => ({
        provider,
        cwd,
        target,
        remoteFolders,
        lastAccess,
        showsOptions,
        hasStarted,
      }),
    },
  ),
);

export function openNewAgentIn({ cwd, target }: { cwd: string; target?: string }): void {
  if (target !== useForm.getState().target) useForm.setState({ target, ...PER_CLI });
  setFolderOn(target, cwd);
  openNewAgent();
}

export function folderOn(target: string | undefined, { cwd, remoteFolders }: NewAgentForm): string {
  return target ? (new Map(Object.entries(remoteFolders)).get(target) ?? '') : cwd;
}

export function setFolderOn(target: string | undefined, folder: string): void {
  useForm.setState(({ remoteFolders }) =>
    target ? { remoteFolders: { ...remoteFolders, [target]: folder } } : { cwd: folder },
  );
}
