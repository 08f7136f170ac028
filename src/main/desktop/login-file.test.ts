import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { applyLoginFile, autostartEntry, launchAgent } from './login-file.ts';

test('an awkward path stays one argument', () => {
  expect(autostartEntry('/home/a b/100%/$x"/belay', '/c').text).toContain(
    String.raw`Exec="/home/a b/100%%/\\$x\\"/belay" --tray`,
  );
  const agent = launchAgent('/Users/R&D <1>/belay', '/Users/me');
  expect(agent.text).toContain('<string>/Users/R&#38;D &#60;1&#62;/belay</string><string>--tray</string>');
  expect(agent.path).toMatch(/^\/Users\/me\/Library\/LaunchAgents\/belay-\w+\.plist$/);
});

test("only this data folder's entry is made or removed, and the user's edits to it are kept", () => {
  const config = useWorld().folder('config');
  const [ours, other] = [autostartEntry('/one/belay', config), autostartEntry('/two/belay', config)];
  applyLoginFile(ours, false);
  expect(readdirSync(config)).toEqual([]);

  applyLoginFile(ours, true);
  appendFileSync(ours.path, 'Hidden=true\n');
  applyLoginFile(other, false);
  applyLoginFile(ours, true);
  expect(readFileSync(ours.path, 'utf8')).toBe(`${ours.text}Hidden=true\n`);

  applyLoginFile(ours, false);
  expect(existsSync(ours.path)).toBe(false);
});
