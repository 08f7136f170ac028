import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathsOf } from '../../approvals/rules/match-edit.ts';
import { readPatch } from './patch.ts';

test('every path of a patch is found, whatever the files hold', () => {
  const file = fc.record({
    name: fc.constantFrom('a', 'b c/.envrc', '你好'),
    verb: fc.constantFrom('Add File', 'Update File', 'Delete File', 'Move to'),
    indent: fc.constantFrom('', '  '),
    lines: fc.array(fc.constantFrom('+*** Add File: x', '-old', '@@', '+', '*** End of File')),
  });
  fc.assert(
    fc.property(fc.array(file), fc.constantFrom('\n', '\r\n'), (files, ending) => {
      const lines = files.flatMap(({ name, verb, indent, lines }) => [`${indent}*** ${verb}: ${name}`, ...lines]);
      const changes = readPatch(['*** Begin Patch', ...lines, '*** End Patch'].join(ending), '/p');
      expect(pathsOf(changes)).toEqual(files.map(({ name }) => `/p/${name}`));
    }),
  );
});
