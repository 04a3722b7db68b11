import fc from 'fast-check';

export const check = (property, numRuns = 300) => fc.assert(property, { seed: 16304, numRuns });
