import { z } from 'zod';

export type JsonObject = Record<string, unknown>;

/** A field that a CLI may drop, null or reshape. `null` is let through, since catching it is slow and it is common. */
export const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.nullish().catch(undefined);

export const Text = z.string().optional().catch(undefined);
export const Count = z.number().nonnegative().default(0).catch(0);

/** An object whose fields are described elsewhere, or not at all. Unlike `z.record`, it is not copied. */
export const AnyObject = z.custom<JsonObject>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
);

/** One of several kinds of record. A kind that is not listed reads as `undefined`; a listed one must fit, or it throws. */
export function kinds<const Options extends readonly [Kind, ...Kind[]]>(options: Options) {
  const byType = new Map<unknown, Kind>(
    options.flatMap((option) => [...option.shape.type.values].map((type) => [type, option] as const)),
  );
  return (record: JsonObject) => byType.get(record.type)?.parse(record) as z.infer<Options[number]> | undefined;
}

type Kind = z.ZodObject<{ type: z.ZodLiteral<string> }>;

export const kind = <const Type extends string, Shape extends z.ZodRawShape>(type: Type | Type[], shape: Shape) =>
  z.object({ type: z.literal([type].flat() as Type[]), ...shape });
