import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Vitest goes by size until it has timings, and the files that start the slowest CLIs are among the smallest. */
const SLOWEST_FIRST = [
  /\/test\/(contract\/(opencode|gemini)|paperclip\/sandbox)/,
  /\/test\/(contract|targets)\/|\/real-/,
  /./,
];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => SLOWEST_FIRST.findIndex((pattern) => pattern.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

/** The others assume a POSIX shell, its paths or its links. */
const ON_WINDOWS = [
  'test/windows/*.test.ts',
  'test/{host/messages,history/search}.test.ts',
  'src/**/windows.test.ts',
  'src/{shared,renderer,client}/**/*.test.{ts,tsx}',
  'src/main/{history,remote,terminals,machines/targets,projects/scripts,storage/masking}/*.test.ts',
  'src/main/providers/{gemini,opencode,custom}/*.test.ts',
  'src/main/**/{account,approvals,clients,config-text,database,environments,schedule,session,work-clock}.test.ts',
];
const IS_WINDOWS = process.platform === 'win32';

export default defineConfig({
  test: {
    include: IS_WINDOWS ? ON_WINDOWS : ['src/**/*.test.{ts,tsx}', 'test/**/*.test.ts', 'scripts/**/*.test.{ts,mjs}'],
    exclude: ['**/node_modules/**', ...(IS_WINDOWS ? [] : ['test/windows/**'])],
    setupFiles: ['test/support/seed.ts'],
    // Deadlines for a hang, not measures of speed: real CLIs start slowly on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    // Loading the host again for each file would cost more than many files take, so tests undo what they change.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
  },
});
