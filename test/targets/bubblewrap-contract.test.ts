import { describe } from 'vitest';
import { providerContract } from '../contract/suite.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { onTarget } from './far-side.ts';

describe.runIf(process.platform === 'linux')('on a target', () => {
  for (const fixture of [codexFixture, claudeFixture]) providerContract(onTarget(fixture, 'bubblewrap'));
});
