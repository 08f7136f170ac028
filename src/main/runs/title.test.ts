import { expect, test } from 'vitest';
import { shortTitle } from './title.ts';

test.each([
  ['Fix the cart.', 'Fix the cart'],
  ['Hey, could you please fix the `total` in the cart? It is off by one.', 'Fix the total in the cart?'],
  ['Implement the following plan:\r\n\r\n# Plan: Retry failed uploads\r\nFirst…', 'Retry failed uploads'],
  ['It broke. The cart expires early. Find out why.', 'It broke. The cart expires early'],
  ['Explain /home/ada/code/shop/src/cart.ts to me', 'Explain cart.ts to me'],
  ['Explain C:\\code\\shop\\cart.ts to me', 'Explain cart.ts to me'],
  ['/review the route /api/v1/carts', '/review the route /api/v1/carts'],
  ['Fix https://github.com/acme/shop/issues/412#issuecomment-1', 'Fix shop#412'],
  [
    'Move the checkout to the new payments API and keep the old one behind a flag',
    'Move the checkout to the new payments API and keep the old…',
  ],
  ['🚀'.repeat(40), `${'🚀'.repeat(29)}…`],
  ['\u001b[2J', ''],
])('%j is titled %j', (prompt, title) => {
  expect(shortTitle(prompt)).toBe(title);
});
