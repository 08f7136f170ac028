import { antigravityStreamFixture } from '../support/fixtures/antigravity.ts';
import { providerContract } from './suite.ts';

providerContract(antigravityStreamFixture);
