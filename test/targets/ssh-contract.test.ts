import { describe } from 'vitest';
import { conversationContract, providerContract } from '../contract/suite.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { onTarget } from './far-side.ts';

describe.runIf(process.platform === 'linux')('on a target', () => {
  // The other kind of link has the two the other way round, so each CLI and each link passes the whole contract once.
  providerContract(onTarget(claudeFixture, 'ssh'));
  conversationContract(onTarget(codexFixture, 'ssh'));
});
