export interface Reply {
  status: number;
  output: Buffer;
}

const STATUS_BYTES = 3;

/** Splits a stream in which each script's output, of any bytes, is followed by the fence and a padded status. */
export function replyReader(fence: string): (chunk: Buffer) => Reply[] {
  const trailer = fence.length + STATUS_BYTES;
  const earlier: Buffer[] = [];
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const replies: Reply[] = [];
    rest = Buffer.concat([rest, chunk]);
    for (let at = rest.indexOf(fence); at !== -1 && at + trailer <= rest.length; at = rest.indexOf(fence)) {
      const status = Number(rest.toString('latin1', at + fence.length, at + trailer));
      replies.push({ status, output: Buffer.concat([...earlier.splice(0), rest.subarray(0, at)]) });
      rest = rest.subarray(at + trailer);
    }
    const settled = Math.max(0, rest.length - trailer);
    earlier.push(rest.subarray(0, settled));
    rest = rest.subarray(settled);
    return replies;
  };
}
