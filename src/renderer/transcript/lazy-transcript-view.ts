import { lazy } from 'react';

// The list and the grammars stay out of the first load.
export const LazyTranscriptView = lazy(async () => ({
  default: (await import('./transcript-view.tsx')).TranscriptView,
}));
