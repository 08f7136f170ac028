// What `agy` runs before each tool call: it passes the call to the run's session and prints the verdict.
// On any error it crashes, which `agy` takes as a denial.
import { request } from 'node:http';

const { BELAY_HOOK_ADDRESS: socketPath, BELAY_HOOK_TOKEN: authorization } = process.env;
if (!socketPath || !authorization) throw new Error('This hook works only inside a Belay run.');

process.stdin.pipe(
  request({ socketPath, method: 'POST', headers: { authorization }, agent: false }, (response) => {
    if (response.statusCode !== 200) throw new Error(`Belay refused the hook with status ${response.statusCode}.`);
    response.pipe(process.stdout);
  }),
);
