// The phone's app with nothing cached, over a link like 4G, against what that link needs for its bytes alone.

import { chromium } from '@playwright/test';
import which from 'which';
import { reservePort } from '../src/main/machines/reserve-port.ts';
import { serve } from '../test/support/belay.ts';
import { makeWorld } from '../test/support/world.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';
import { rounds } from './options.ts';

const BYTES_PER_MS = 9000 / 8;
const ROUND_TRIP_MS = 60;

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  const browser = await chromium.launch({ executablePath: which.sync('chromium'), env: world.env });
  try {
    const port = await reservePort();
    const url = `http://localhost:${port}`;
    world.writeSettings({ remote: { port, url } });
    await serve(world);
    let bytes = 0;

    async function load() {
      const page = await browser.newPage({ viewport: { width: 390, height: 780 }, isMobile: true });
      const tools = await page.context().newCDPSession(page);
      const speed = { downloadThroughput: BYTES_PER_MS * 1000, uploadThroughput: BYTES_PER_MS * 1000 };
      await tools.send('Network.enable');
      await tools.send('Network.emulateNetworkConditions', { offline: false, latency: ROUND_TRIP_MS, ...speed });
      bytes = 0;
      tools.on('Network.loadingFinished', ({ encodedDataLength }) => {
        bytes += encodedDataLength;
      });
      const isUsable = () => [...document.querySelectorAll('button')].some(({ textContent }) => textContent === 'Pair');
      const elapsed = await timed(async () => {
        await page.goto(url, { waitUntil: 'commit' });
        await page.waitForFunction(isUsable);
      });
      await page.close();
      return elapsed;
    }

    // One round trip for the page, and one for what it names.
    const link = async () => 2 * ROUND_TRIP_MS + bytes / BYTES_PER_MS;
    const times = await interleavedMedians(rounds(7), { load, link });
    const beside = `its ${Math.round(bytes / 1000)} kB at 9 Mbit/s, and two round trips of 60 ms`;
    return [{ measure: "The phone's first load", beside, ...ratioOf(times.load, times.link), target: { atMost: 2 } }];
  } finally {
    await browser.close();
    await world.dispose();
  }
}
