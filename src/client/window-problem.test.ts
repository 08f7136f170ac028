import { expect, test } from 'vitest';
import { explainNoWindow } from './window-problem.ts';

test.each([
  [
    'electron: error while loading shared libraries: libgbm.so.1: cannot open shared object file',
    /^libgbm\.so\.1 is missing/,
  ],
  [
    '[1:FATAL:setuid_sandbox_host.cc:166] The SUID sandbox helper binary was found, but',
    /sudo chmod 4755 '.*chrome-sandbox'$/,
  ],
  ['[1:ERROR:ozone_platform_x11.cc:256] Missing X server or $DISPLAY', /^The display does not answer/],
  ['Belay could not start.\nSomething else', /Something else$/],
])('%s', (said, explained) => {
  expect(explainNoWindow(said, process.execPath)).toMatch(explained);
});
