import { join } from 'node:path';
import { kiloFixture } from '../support/fixtures/catalogue.ts';
import { catalogueContract } from './catalogue-suite.ts';

catalogueContract(kiloFixture, {
  permissive(world) {
    world.write(join(world.home, '.config', 'kilo', 'kilo.json'), JSON.stringify({ permission: { '*': 'allow' } }));
  },
  read: (filePath) => `mcp: read ${JSON.stringify({ filePath })}`,
  // Its shell runs in Belay's sandbox.
  harmlessTools: ['read', 'grep', 'glob', 'list', 'todowrite', 'skill', 'bash'],
  projectFiles: (command, args) => ({
    'kilo.json': { mcp: { project: { type: 'local', command: [command, ...args] } } },
  }),
});
