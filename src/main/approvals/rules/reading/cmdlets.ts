/** How to tell that a cmdlet of PowerShell only reads. Names are in lower case, and must be written in full. */
export interface Cmdlet {
  name: string;
  aliases: string[];
  /** Its harmless parameters that take no value. */
  switches: string[];
  /** Those whose value is no path. */
  texts: string[];
  /** What its arguments without a name are for, in order. */
  positions: string[];
  /** What it does with `-Path` and `-LiteralPath`, if it has them. */
  paths?: 'opens' | 'lists';
}

const words = (text = ''): string[] => text.toLowerCase().split(' ').filter(Boolean);

type Lists = Partial<Record<'aliases' | 'switches' | 'texts' | 'positions', string>>;

function cmdlet(name: string, { aliases, switches, texts, positions }: Lists, paths?: Cmdlet['paths']): Cmdlet {
  return {
    name,
    aliases: words(`${name} ${aliases ?? ''}`),
    switches: words(switches),
    texts: words(`ErrorAction ${texts ?? ''}`),
    positions: words(positions),
    paths,
  };
}

const CMDLETS: Cmdlet[] = [
  cmdlet(
    'Get-Content',
    {
      aliases: 'cat type gc',
      switches: 'Raw Force',
      texts: 'TotalCount Head First Tail Last Encoding',
      positions: 'Path',
    },
    'opens',
  ),
  cmdlet(
    'Select-String',
    {
      aliases: 'sls',
      switches: 'SimpleMatch CaseSensitive List Quiet NotMatch AllMatches Raw NoEmphasis',
      texts: 'Pattern Context Encoding Include Exclude',
      positions: 'Pattern Path',
    },
    'opens',
  ),
  cmdlet('Get-FileHash', { texts: 'Algorithm', positions: 'Path' }, 'opens'),
  cmdlet(
    'Get-ChildItem',
    {
      aliases: 'ls dir gci',
      switches: 'Recurse Force Name File Directory Hidden',
      texts: 'Filter Include Exclude Depth',
      positions: 'Path Filter',
    },
    'lists',
  ),
  cmdlet('Get-Item', { aliases: 'gi', switches: 'Force', positions: 'Path' }, 'lists'),
  cmdlet('Test-Path', { texts: 'PathType', positions: 'Path' }, 'lists'),
  cmdlet('Resolve-Path', { switches: 'Relative', positions: 'Path' }, 'lists'),
  cmdlet('Get-Location', { aliases: 'pwd gl' }),
  cmdlet('Get-Date', { texts: 'Format' }),
  cmdlet('Write-Output', { aliases: 'echo', texts: 'InputObject', positions: 'InputObject' }),
  cmdlet('Write-Host', { texts: 'Object', positions: 'Object' }),
  cmdlet('Select-Object', {
    aliases: 'select',
    switches: 'Unique',
    texts: 'Property ExpandProperty First Last Skip Index',
    positions: 'Property',
  }),
  cmdlet('Sort-Object', { aliases: 'sort', switches: 'Descending Unique', texts: 'Property', positions: 'Property' }),
  cmdlet('Measure-Object', {
    aliases: 'measure',
    switches: 'Line Word Character Sum',
    texts: 'Property',
    positions: 'Property',
  }),
  cmdlet('Format-Table', {
    aliases: 'ft',
    switches: 'AutoSize Wrap HideTableHeaders',
    texts: 'Property',
    positions: 'Property',
  }),
  cmdlet('Format-List', { aliases: 'fl', texts: 'Property', positions: 'Property' }),
  cmdlet('ConvertFrom-Json', {}),
  cmdlet('Out-String', { switches: 'Stream', texts: 'Width' }),
  cmdlet('Out-Null', {}),
];

export function cmdletOf(name: string): Cmdlet | undefined {
  return CMDLETS.find(({ aliases }) => aliases.includes(name.toLowerCase()));
}

/** The values of a call by parameter, as PowerShell binds them. `null` if it has one that is not known to be harmless. */
export function bindArguments(cmdlet: Cmdlet, args: string[][]): Map<string, string[]> | null {
  const valued = [...cmdlet.texts, ...(cmdlet.paths ? ['path', 'literalpath'] : [])];
  const bound = new Map<string, string[]>();
  const unnamed: string[][] = [];
  const isParameter = (items: string[]): boolean => items.some((item) => item.startsWith('-'));
  const rest = [...args];
  for (let items = rest.shift(); items; items = rest.shift()) {
    if (!isParameter(items)) {
      unnamed.push(items);
      continue;
    }
    const name = String(items).slice(1).toLowerCase();
    const value = cmdlet.switches.includes(name) ? [] : valued.includes(name) && rest.shift();
    if (!value || isParameter(value) || bound.has(name)) return null;
    bound.set(name, value);
  }
  const free = cmdlet.positions.filter((name) => !bound.has(name) && !(name === 'path' && bound.has('literalpath')));
  if (unnamed.length > free.length) return null;
  for (const [index, items] of unnamed.entries()) bound.set(free[index] ?? '', items);
  return bound;
}
