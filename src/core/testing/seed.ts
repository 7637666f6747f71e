import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 1), numRuns: 200 });
