import { TARGET_PATIENCE_SEC } from '../targets/scripts.ts';

/**
 * The other end of a `Tunnel`, for `node -e SOURCE PACE_MS`. Paperclip's bridge needs Node there anyway, and nothing is
 * saved. The bridge fetches each write by itself, so writes are gathered and kept `PACE_MS` apart. It exits with 1 if
 * Belay falls silent.
 */
export const FAR_END = String.raw`
const { spawn } = require('node:child_process');
const paceMs = Number(process.argv[1]);
const children = new Map();
let gathered = '';
let writtenAt = 0;

function flush() {
  process.stdout.write(gathered);
  gathered = '';
  writtenAt = performance.now();
}

function send(frame) {
  if (gathered === '') setTimeout(flush, Math.max(10, writtenAt + paceMs - performance.now()));
  gathered += JSON.stringify(frame) + '\n';
}

function drop(id) {
  for (const stream of children.get(id)?.stdio ?? []) stream.destroy();
  return children.delete(id);
}

function start(id, [file, ...args]) {
  const child = spawn(file, args, { cwd: '/', detached: true });
  const report = (code, signal = null) => drop(id) && send({ id, code, signal });
  children.set(id, child);
  child.stdin.on('error', () => {});
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (bytes) => send({ id, stream, data: bytes.toString('base64') }));
  }
  child.on('error', () => report(127)).on('close', report);
  // A grandchild can hold the pipes open for ever.
  child.on('exit', (code, signal) => setTimeout(() => setImmediate(report, code, signal), 500));
}

const silence = setTimeout(() => process.exit(1), ${TARGET_PATIENCE_SEC * 1000} + 10 * paceMs);
process.stdin.on('data', () => silence.refresh());
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const frame = JSON.parse(line);
    const stdin = children.get(frame.id)?.stdin;
    if (frame.start) start(frame.id, frame.start);
    else if (frame.drop) drop(frame.id);
    else if (frame.end) stdin?.end();
    else stdin?.write(Buffer.from(frame.data, 'base64'));
  })
  .on('close', () => process.exit(0));
`;
