/** What one model call costs. Input leaves out the cache reads, and output includes the thinking. */
export const CALL_TOKENS = { input: 100, cached: 20, output: 10, thinking: 4 };
