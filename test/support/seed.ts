import fc from 'fast-check';

// The same cases on every run; set BELAY_TEST_SEED to explore others.
fc.configureGlobal({ seed: Number(process.env.BELAY_TEST_SEED ?? 20_260_101) });
