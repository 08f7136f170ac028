import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

const Rectangle = z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() });
type Rectangle = z.infer<typeof Rectangle>;

const Geometry = z.object({ bounds: Rectangle, maximized: z.boolean() });
type Geometry = z.infer<typeof Geometry>;

/** How much of the title bar must be on a screen for a person to grab it. */
const GRIP = 80;

function isReachable(bounds: Rectangle, screen: Rectangle): boolean {
  const across = Math.min(bounds.x + bounds.width, screen.x + screen.width) - Math.max(bounds.x, screen.x);
  return across >= GRIP && bounds.y >= screen.y && bounds.y <= screen.y + screen.height - GRIP;
}

/** Where the window was last, unless that was on a screen which is gone. */
export function loadGeometry(file: string, screens: Rectangle[]): Geometry | undefined {
  try {
    const geometry = Geometry.parse(JSON.parse(readFileSync(file, 'utf8')));
    return screens.some((screen) => isReachable(geometry.bounds, screen)) ? geometry : undefined;
  } catch {
    return undefined;
  }
}

export function saveGeometry(file: string, geometry: Geometry): void {
  try {
    writeFileAtomic.sync(file, JSON.stringify(geometry), { fsync: false });
  } catch {
    // A full disk must not keep the window from closing.
  }
}
