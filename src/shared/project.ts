/** A repository or folder that agents work in. Its worktrees and checkpoints belong to it. */
export interface Project {
  id: number;
  /** The top of the user's checkout, or outside a repository the folder itself. Links are resolved. */
  folder: string;
  /** Absent for this computer. */
  target?: string;
}

/** A project, with what the person has decided for it. */
export interface ProjectDetails extends Project {
  /** Whether its own hooks, servers and settings load. */
  trusted: boolean;
  /** The saved rules that were made for it or for a folder in it. */
  ruleIds: number[];
  /** The paths of its open worktrees. */
  worktrees: string[];
}
