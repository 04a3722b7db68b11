// A dashboard with actions, for replay.test.ts.
import { withDashboard } from '../../src/cli/dashboard.ts';
import { LiveFeed } from '../../src/jobs/live-feed.ts';

const actions = [
  { key: 'i', label: 'inject', run: async () => 'a block is bad now' },
  { key: 'h', label: 'heal', run: () => Promise.reject(new Error('nothing to heal')) },
];
await withDashboard({ feed: new LiveFeed(), actions }, ({ left }) => left);
