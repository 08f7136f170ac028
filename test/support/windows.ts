import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';

/** What a program needs of Windows, with a scratch profile in place of the user's. `folder` makes one in the world. */
export function windowsVariables(folder: (...parts: string[]) => string): Record<string, string> {
  const { SYSTEMROOT = 'C:\\Windows', PROGRAMFILES = 'C:\\Program Files' } = process.env;
  const system = join(SYSTEMROOT, 'System32');
  const programs = [dirname(process.execPath), join(PROGRAMFILES, 'PowerShell', '7'), join(PROGRAMFILES, 'Git', 'cmd')];
  return {
    SYSTEMROOT,
    PROGRAMFILES,
    COMSPEC: join(system, 'cmd.exe'),
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
    PATH: [folder('bin'), ...programs, system].join(delimiter),
    USERPROFILE: folder('home'),
    // Codex asks Windows for the profile, whatever the variables say.
    CODEX_HOME: folder('home', '.codex'),
    // Where Git Bash is installed, Claude Code would otherwise have only that.
    CLAUDE_CODE_USE_POWERSHELL_TOOL: '1',
    APPDATA: folder('roaming'),
    LOCALAPPDATA: folder('local'),
    TEMP: folder('tmp'),
    TMP: folder('tmp'),
    // It holds no Electron, so a host opens no window.
    ELECTRON_OVERRIDE_DIST_PATH: folder('no-electron'),
  };
}

/** A `.cmd` file in npm's form, for the program of that name among the packages in `project`. */
export function writeNpmLauncher(project: string, name: string, bin: string): void {
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8')) as {
    packages: Record<string, { bin?: Record<string, string> }>;
  };
  const [program] = Object.entries(packages).flatMap(([path, each]) =>
    each.bin?.[name] ? join(project, path, each.bin[name]) : [],
  );
  if (!program) throw new Error(`No pinned package has the program ${name}`);
  const start = `${program.endsWith('.exe') ? '' : 'node  '}"%dp0%\\${relative(bin, program)}" %*`;
  writeFileSync(join(bin, `${name}.cmd`), `@ECHO off\r\nSET dp0=%~dp0\r\n${start}\r\n`);
}
