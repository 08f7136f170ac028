export const readVitest = (report) => ({
  passed: report.numPassedTests,
  failed: report.numFailedTests,
  skipped: report.numPendingTests + report.numTodoTests,
});

export const readPlaywright = ({ stats }) => ({
  passed: stats.expected,
  failed: stats.unexpected + stats.flaky,
  skipped: stats.skipped,
});

/** A runner that crashed, could not load a file or ran nothing has failed, whatever its report counts. */
export function judge(exitCode, { passed, failed, skipped } = { passed: 0, failed: 0, skipped: 0 }) {
  return { passed, skipped, failed: exitCode !== 0 || passed === 0 ? Math.max(failed, 1) : failed };
}
