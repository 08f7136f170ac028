import { qwenFixture, writeQwenSettings } from '../support/fixtures/catalogue.ts';
import { catalogueContract } from './catalogue-suite.ts';

catalogueContract(
  { ...qwenFixture, stopsAtDenial: true },
  {
    permissive: (world) => writeQwenSettings(world, { tools: { approvalMode: 'yolo' } }),
    read: (file_path) => `mcp: read_file ${JSON.stringify({ file_path })}`,
    harmlessTools: ['read_file', 'grep_search', 'glob', 'list_directory', 'ask_user_question'],
    projectFiles: (command, args) => ({
      '.qwen/settings.json': {
        mcpServers: { project: { command, args } },
        hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command: [command, ...args].join(' ') }] }] },
      },
    }),
  },
);
