import { Option } from 'commander';
import { z } from 'zod';
import { collect } from './print.ts';

/** A flag for each field of a schema, named after it: `newProject` is `--new-project`. The schema checks the values. */
export function flagsOf(schema: z.ZodObject): Option[] {
  return Object.entries(z.toJSONSchema(schema, { io: 'input' }).properties ?? {}).map(([name, field]) => {
    const { type, description } = typeof field === 'object' ? field : {};
    const flag = `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    if (type === 'boolean') return new Option(flag, description);
    const option = new Option(`${flag} <value>`, description);
    if (type === 'array') return option.argParser(collect);
    return type === 'number' || type === 'integer' ? option.argParser((text) => Number(text)) : option;
  });
}
