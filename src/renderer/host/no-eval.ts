import { config } from 'zod';

// Otherwise zod tries `eval` as the first schema is built, which the page's policy reports as a violation.
config({ jitless: true });
