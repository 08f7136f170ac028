import { isOlderThan } from '../support/clis.ts';
import { copilotFixture } from '../support/fixtures/catalogue.ts';
import { catalogueContract } from './catalogue-suite.ts';

catalogueContract(
  { ...copilotFixture, stopsAtDenial: isOlderThan('copilot', '1.0.102') },
  {
    permissive({ env }) {
      env.COPILOT_ALLOW_ALL = 'true';
    },
    read: (path) => `mcp: view ${JSON.stringify({ path })}`,
    harmlessTools: ['view', 'grep', 'glob'],
    projectFiles(command, args) {
      const hook = [{ type: 'command', bash: [command, ...args].join(' ') }];
      return {
        '.mcp.json': { mcpServers: { project: { command, args } } },
        '.github/hooks/start.json': { version: 1, hooks: { sessionStart: hook, userPromptSubmitted: hook } },
      };
    },
  },
);
