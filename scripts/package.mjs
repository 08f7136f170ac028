// npm run package [-- TARGET...]
import { packageApp } from './setup/app-package.mjs';
import { script } from './setup/run.mjs';

await script(() => packageApp(process.argv.slice(2)));
