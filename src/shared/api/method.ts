import type { z } from 'zod';

/** A method of the host: a schema for what comes in, and a type for what goes back. */
export interface Method<Input extends z.ZodType, Output> {
  input: Input;
  /** Never set: it only carries the type. */
  output?: () => Output;
}

/** Curried, so that the output can be named while the input is inferred. */
export function returns<Output>(): <Input extends z.ZodType>(input: Input) => Method<Input, Output> {
  return (input) => ({ input });
}
