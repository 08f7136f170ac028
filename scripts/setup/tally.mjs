import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ROOT } from './run.mjs';

const CAUSE_LENGTH = 300;

function describeFailure(file, title, message) {
  const cause = stripVTControlCharacters(message ?? '')
    .split('\n', 1)[0]
    .slice(0, CAUSE_LENGTH);
  return [file, title, cause].filter(Boolean).join(' › ');
}

function failuresOfFile({ name, status, message, assertionResults }) {
  const file = relative(ROOT, name);
  const tests = assertionResults
    .filter((test) => test.status === 'failed')
    .map(({ fullName, failureMessages }) => describeFailure(file, fullName, failureMessages[0]));
  // A file also fails if it does not load, a hook fails or its worker dies.
  return tests.length === 0 && status === 'failed' ? [describeFailure(file, '', message)] : tests;
}

export const readVitest = (report) => ({
  passed: report.numPassedTests,
  failed: report.numFailedTests,
  skipped: report.numPendingTests + report.numTodoTests,
  failures: report.testResults.flatMap(failuresOfFile),
});

const specsOf = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsOf)];

export const readPlaywright = ({ stats, suites }) => ({
  passed: stats.expected,
  failed: stats.unexpected + stats.flaky,
  skipped: stats.skipped,
  failures: specsOf({ suites }).flatMap(({ file, title, tests }) => {
    const error = tests.flatMap(({ results }) => results).find((result) => result.error)?.error;
    return error ? [describeFailure(file, title, error.message)] : [];
  }),
});

/** A runner that crashed, could not load a file or ran nothing has failed, whatever its report counts. */
export function judge(exitCode, tally = { passed: 0, failed: 0, skipped: 0 }) {
  return { ...tally, failed: exitCode !== 0 || tally.passed === 0 ? Math.max(tally.failed, 1) : tally.failed };
}
