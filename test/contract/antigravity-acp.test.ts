import { antigravityFixture } from '../support/fixtures/antigravity.ts';
import { providerContract } from './suite.ts';

providerContract(antigravityFixture);
