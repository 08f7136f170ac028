#!/usr/bin/env node
import { bridge, bridgeToolSet } from './bridge.ts';

function fail(error: unknown): void {
  console.error(`belay: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

// An IDE starts the bridge for every session, so it skips the argument parser and everything else.
const args = process.argv.slice(2);
const tools = bridgeToolSet(args);
if (tools) bridge(tools).catch(fail);
else if (args[0] === 'hook' && args[1]) import('./hook.ts').then(({ hook }) => hook(args[1] ?? '')).catch(fail);
else import('./program.ts').then(({ main }) => main()).catch(fail);
