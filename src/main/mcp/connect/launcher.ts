import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { archiveOf, builtScript } from '../../installation.ts';
import { launcherPath } from '../../machines/paths/home.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { findHostRuntime } from '../../machines/process/runtimes.ts';

const MOVED = 'Belay has moved or been removed. Open it once from its new place, and this launcher will follow.';

export function launcherScript(file: string, script: string, env: Environment, platform: NodeJS.Platform): string {
  const variables = Object.entries(env);
  const onDisk = archiveOf(script) ?? script;
  if (platform === 'win32') {
    const quote = (text: string): string => `"${text.replaceAll('%', '%%')}"`;
    return [
      '@echo off',
      'setlocal',
      // Left to itself, chcp swallows what waits on stdin, such as an MCP client's first request.
      'chcp 65001 <nul >nul',
      ...[file, onDisk].map((path) => `if not exist ${quote(path)} (echo ${MOVED} 1>&2 & exit /b 1)`),
      ...variables.map(([name, value]) => `set ${quote(`${name}=${value}`)}`),
      // Where chcp has no effect, a path with accents is misread, and would become a second data folder.
      'if not exist "%BELAY_HOME%" set "BELAY_HOME=%~dp0.."',
      `${quote(file)} ${quote(script)} %*`,
      '',
    ].join('\r\n');
  }
  const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
  return [
    '#!/bin/sh',
    `[ -x ${quote(file)} ] && [ -f ${quote(onDisk)} ] || { echo ${quote(MOVED)} >&2; exit 1; }`,
    ...variables.map(([name, value]) => `export ${name}=${quote(value)}`),
    `exec ${quote(file)} ${quote(script)} "$@"`,
    '',
  ].join('\n');
}

export function writeLauncher(dataFolder: string): void {
  const path = launcherPath(dataFolder);
  const { file, env } = findHostRuntime(process.env);
  const text = launcherScript(file, builtScript('belay'), { ...env, BELAY_HOME: dataFolder }, process.platform);
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text, { mode: 0o700 });
}
