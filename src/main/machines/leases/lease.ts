import { posix } from 'node:path';
import type { ParsedInput } from '../../../shared/api/index.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { Machine } from '../machine.ts';
import { Link } from '../targets/link.ts';
import { remoteMachine } from '../targets/remote-machine.ts';
import type { Route } from '../targets/route.ts';
import { Tunnel } from './tunnel.ts';

export type LeaseTerms = ParsedInput<'lease.open'>;

const route: Route = (script, purpose) => {
  if (purpose === 'terminal') throw new FailureError('unsupported', "Paperclip's sandbox gives no terminal.");
  return { file: 'sh', args: ['-c', script], env: {}, cwd: '/' };
};

/** A sandbox that Paperclip has brought for one heartbeat. It is a target like any other, but is connected to once. */
export class Lease {
  readonly name: string;
  readonly tunnel = new Tunnel();
  readonly #link: Link;
  readonly #machine: Promise<Machine>;

  constructor({ name, marker, roundTripMs }: LeaseTerms, redactor: Redactor) {
    const { tunnel } = this;
    const lost = `The connection to Paperclip's sandbox ${name} was lost, and what ran there ends with it.`;
    const link = new Link({
      ...{ id: `${marker}.link`, target: name, route, roundTripMs, scope: tunnel.openScope() },
      refused: () => ({ kind: 'network', message: `Paperclip's sandbox ${name} did not start a shell.` }),
      lost: { kind: 'network', message: lost },
    });
    // It is in use also while its run waits in the queue, or for a person.
    link.users.add(() => {});
    void link.ended.then(() => tunnel.cut());
    this.name = name;
    this.#link = link;
    this.#machine = remoteMachine({ link, carriers: tunnel, overSsh: false, ownerId: marker }).then((machine) => {
      void link.ended.then(redactor.alsoMask(machine.env));
      // Belay cannot come back for anything, so checkpoints go with the link's other files.
      return { ...machine, keptFolder: posix.join(machine.privateFolder, 'kept') };
    });
    this.#machine.catch(() => {});
  }

  async machine(): Promise<Machine> {
    const machine = await this.#machine;
    this.#link.checkOpen();
    return machine;
  }

  close(): Promise<void> {
    return this.#link.close();
  }
}
