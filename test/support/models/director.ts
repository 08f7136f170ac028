export interface Turn {
  prompt: string;
  /** What each tool call since the prompt returned. */
  results: string[];
}

/** Returns the script that a model plays next, in place of the prompt's own. */
export type Director = (turn: Turn) => Promise<string>;

export interface Directable {
  director?: Director;
  /** Gives each reply token counts of its own. Only the OpenAI model can. */
  variesUsage?: boolean;
}
