import { diskContract } from './contract.ts';

// "npm run test:dust" holds the dust disk to the same contract.
diskContract('fuse');
