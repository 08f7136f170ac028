import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { acpContract } from './acp-suite.ts';

// Apart from OpenCode's other tests, because a file runs on one worker and this CLI is the slowest to start.
acpContract(opencodeFixture);
