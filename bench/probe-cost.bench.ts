import { Scope } from '../src/host/journal.ts';
import { reserve } from '../src/host/reservation.ts';
import { withCleanUp } from '../src/model/wait.ts';
import { Bpftrace, type Programs } from '../src/probes/bpftrace.ts';
import { latencyPrograms } from '../src/probes/latency.ts';
import { SENDFILE_NUMBER } from '../src/probes/syscalls.ts';
import { standardPrograms } from '../src/probes/tracer.ts';
import { type Benchmark, interleaved } from './benchmark.ts';

/** A watch times sendfile for about one second in sixty, and a run never does. */
const LATENCY_SHARE = 1 / 60;

// Neither Node nor Java can make the bare call, and every Debian has perl. It prints the
// nanoseconds of one call in its fastest stretch, which is the least disturbed.
const LOOP = `use Time::HiRes 'time'; open IN, '</bin/sh'; open OUT, '>/dev/null'; $best = 9;
  for (1..20) { $start = time;
    syscall(${SENDFILE_NUMBER}, fileno OUT, fileno IN, $at = pack('q', 0), 1) == 1 or die for 1..20000;
    $took = time - $start; $best = $took if $took < $best }
  print $best / 20000 * 1e9`;

export const benchmark: Benchmark = async () => {
  const scope = await Scope.open();
  const reserved = reserve(scope);
  const timeWith =
    (...programs: Programs[]) =>
    async (): Promise<number> => {
      const round = scope.child();
      for (const one of programs) await Bpftrace.start(round, {}, reserved, one);
      const printed = await round.run('setpriv', [
        `--reuid=${reserved.firstUid + 1}`,
        'perl',
        '-e',
        LOOP,
      ]);
      await round.close();
      return Number(printed);
    };
  const sides = {
    none: timeWith(),
    textbook: timeWith({ files: ['../bench/textbook'], print: [] }),
    standing: timeWith(standardPrograms),
    timing: timeWith(standardPrograms, latencyPrograms),
  };
  const ns = await withCleanUp(
    () => interleaved(5, sides),
    () => scope.close(),
  );
  const ours = ns.standing + (ns.timing - ns.standing) * LATENCY_SHARE - ns.none;
  return [
    {
      name: 'probe-cost',
      baseline: 'a textbook entry-and-exit script (bench/textbook.bt)',
      ratio: (ns.textbook - ns.none) / ours,
      target: 2,
      figures: {
        bareCallNs: ns.none,
        addedNs: ours,
        addedWhileTimingNs: ns.timing - ns.none,
        textbookAddedNs: ns.textbook - ns.none,
      },
    },
  ];
};
