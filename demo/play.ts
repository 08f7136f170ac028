import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { addressFile } from '../src/client/address.ts';
import { belay, mcpClient } from '../test/support/belay.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { geminiFixture } from '../test/support/fixtures/gemini.ts';
import { opencodeFixture } from '../test/support/fixtures/opencode.ts';
import type { World } from '../test/support/world.ts';
import { direct } from './director.ts';
import { PROJECT_SETTINGS, projectFolder, writeProjects } from './projects.ts';
import { ASKING, CHECKED, PAST, REVIEW, SANDBOXED, STEERED, STEERING, type Story, UNDONE } from './stories.ts';

/** Calls one of Belay's MCP tools. */
type Ide = Awaited<ReturnType<typeof mcpClient>>['tool'];

export async function furnish(world: World, settings: object = {}): Promise<void> {
  writeProjects(world);
  world.writeSettings({ maxRuns: 10, notifications: false, projects: PROJECT_SETTINGS, ...settings });
  for (const fixture of [codexFixture, claudeFixture, geminiFixture, opencodeFixture]) {
    const model = await fixture.install(world);
    model.director = direct;
  }
}

export async function connectIde(world: World, signal?: AbortSignal): Promise<Ide> {
  // Any earlier, the bridge would start a host of its own.
  while (!existsSync(addressFile(world.dataFolder))) await sleep(50, null, { signal });
  return (await mcpClient(world, { name: 'Demo IDE' })).tool;
}

/** Delegates the stories as an IDE would. Resolves once nothing is left for it to do. */
export async function play(world: World, ide: Ide): Promise<void> {
  async function start({ provider, project, prompt, options }: Story, more: object = {}): Promise<number> {
    const cwd = projectFolder(world, project);
    const run = await ide('run_agent', { provider, cwd, prompt, keepOpen: true, ...options, ...more });
    if (run.isError) throw new Error(run.error ?? JSON.stringify(run));
    return run.id;
  }

  async function finishTurn(id: number): Promise<number> {
    for (;;) {
      const run = await ide('wait_for_completion', { id });
      if (run.isError) throw new Error(run.error ?? JSON.stringify(run));
      if (run.status === 'idle' || run.status === 'succeeded') return id;
    }
  }

  async function close(story: Story, more?: object): Promise<void> {
    await ide('close_terminal', { id: await finishTurn(await start(story, more)) });
  }

  async function checkAndReview(): Promise<void> {
    await close(REVIEW, { review: await finishTurn(await start(CHECKED)) });
  }

  async function steer(): Promise<void> {
    const id = await start(STEERED);
    for (;;) {
      const { status, progress } = await ide('wait_for_completion', { id, timeoutMs: 500 });
      if (status !== 'queued' && status !== 'running') return;
      if (progress.steps > 0) return void (await ide('send_message', { id, prompt: STEERING.prompt, when: 'now' }));
    }
  }

  /** No MCP tool undoes a turn, so this stands in for a person at the command line. */
  async function undo(): Promise<void> {
    const { code, stderr } = await belay(world, ['undo', String(await finishTurn(await start(UNDONE)))]);
    if (code !== 0) throw new Error(stderr);
  }

  /** The person may stop a run, and a machine may have no sandbox. Neither ends the other stories. */
  const tell = ({ prompt }: Story, playing: Promise<unknown>): Promise<unknown> =>
    playing.catch((error: Error) => console.error(`“${prompt.split('\n')[0]}” was cut short. ${error.message}`));

  await Promise.all(PAST.map((story) => tell(story, close(story))));
  await Promise.all([
    tell(SANDBOXED, start(SANDBOXED)),
    tell(CHECKED, checkAndReview()),
    tell(STEERED, steer()),
    tell(UNDONE, undo()),
    tell(ASKING, start(ASKING)),
  ]);
}
