import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { providerContract } from './suite.ts';

type Offer = { tools?: { function: { name: string } }[] };

interface Traits {
  /** Sets the agent up to do everything unasked, as far as the user's own settings can. */
  permissive(world: World): void;
  /** The step that reads a file. */
  read(path: string): string;
  /** Every tool that a read-only run may be offered. */
  harmlessTools: string[];
  /** By path in the project: files with which it would start this command as an MCP server or a hook. */
  projectFiles(command: string, args: string[]): Record<string, object>;
}

/** What each agent of the catalogue must do, beside the provider contract. */
export function catalogueContract(fixture: Fixture, traits: Traits) {
  providerContract(fixture);

  test(`${fixture.name} asks, and reads without writing, although its settings allow everything`, async () => {
    const belay = await useFixture(fixture, traits.permissive);
    const { project } = belay.world;
    const attempts = ['run: touch by-command', `write: ${join(project, 'by-edit')} text`];
    const notes = belay.world.write(join(project, 'notes'), 'plain words');
    const reader = await belay.run({ prompt: traits.read(notes), sandbox: 'read-only', keepOpen: true });
    expect(reader).toMatchObject({ error: null, answer: expect.stringContaining('plain words') });
    const { tools } = belay.model.requests.map(({ body }) => body as Offer).find((body) => body.tools) ?? {};
    expect(tools?.map((tool) => tool.function.name).filter((name) => !traits.harmlessTools.includes(name))).toEqual([]);
    for (const prompt of attempts) await belay.send(reader.id, prompt);
    await belay.call('runs.stop', { id: reader.id });

    const { id } = await belay.run({ prompt: 'say: Ready.', keepOpen: true });
    for (const prompt of attempts) {
      await belay.call('runs.send', { id, prompt });
      await belay.decide(id, { verdict: 'deny' });
      await belay.settle(id);
    }
    expect(readdirSync(project)).toEqual(['notes']);

    await belay.call('runs.send', { id, prompt: `write: ${join(project, 'allowed')} text` });
    await belay.decide(id, { verdict: 'allow' });
    expect((await belay.settle(id)).answer).toMatch(/^Result: /);
  });

  test(`${fixture.name} starts no program of a project that is not trusted`, async () => {
    const belay = await useFixture(fixture, (world) => {
      traits.permissive(world);
      const files = traits.projectFiles('touch', [join(world.outside, 'started')]);
      for (const [name, file] of Object.entries(files)) world.write(join(world.project, name), JSON.stringify(file));
    });
    const refused = { status: 'failed', error: { message: expect.stringContaining('Trust this folder') } };
    expect(await belay.run({ prompt: 'say: hi' })).toMatchObject(refused);
    expect(readdirSync(belay.world.outside)).toEqual([]);

    await belay.call('settings.update', { trustedFolders: [belay.world.project] });
    expect((await belay.run({ prompt: 'say: hi' })).answer).toBe('hi');
    expect(readdirSync(belay.world.outside)).toEqual(['started']);
  });
}
