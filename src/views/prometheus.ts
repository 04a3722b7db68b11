import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type {
  HistoryEvent,
  KernelErrorEvent,
  LatencyEvent,
  StartEvent,
  Timed,
  TrafficEvent,
} from '../model/events.ts';
import type { Correlation } from '../model/results.ts';

/** From 1 µs to 17 s. Each is a bound of the probe's own buckets, so no call changes sides. */
const LATENCY_BOUNDS = Array.from({ length: 13 }, (_, step) => 2 ** (10 + 2 * step) / 1e9);

const BY_LISTENER = ['listener', 'role'];
const BY_ERROR = ['subject', 'syscall', 'errno', 'log_dir'];

/** Label values come from fixed sets or the broker's settings: never a file, partition or peer. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #calls = this.#counter('sendfile_calls', 'Calls of sendfile.', BY_LISTENER);
  readonly #sent = this.#counter('sendfile_bytes', 'Bytes sent by sendfile.', BY_LISTENER);
  readonly #copied = this.#counter('copied_bytes', 'Bytes sent by write or writev.', BY_LISTENER);
  readonly #blocked = this.#counter(
    'sendfile_blocked',
    'Calls that met a full socket.',
    BY_LISTENER,
  );
  readonly #errors = this.#counter(
    'kernel_errors',
    'Failed system calls, by what failed.',
    BY_ERROR,
  );
  readonly #lastError = this.#gauge(
    'last_disk_error_timestamp_seconds',
    'When the kernel last reported a disk error to the broker.',
    ['errno', 'log_dir', 'device'],
  );
  readonly #verdicts = this.#counter('verdicts', 'Disk errors, by what was logged.', ['verdict']);
  readonly #records = this.#counter('log_records', 'Notable log records, by label.', ['label']);
  readonly #lost = this.#counter('lost_events', 'Events that the probes dropped.');
  readonly #failures = this.#counter('probe_failures', 'Times that the probes failed or died.');
  readonly #attached = this.#gauge('probes_attached', '1 while tested probes are on the broker.');
  readonly #up = this.#gauge('broker_up', "1 while the broker's process is running.");
  readonly #latency = new Histogram({
    name: 'sendfault_sendfile_latency_seconds',
    help: 'How long sendfile took, in samples of about a second a minute.',
    labelNames: BY_LISTENER,
    buckets: LATENCY_BOUNDS,
    registers: [this.#registry],
  });
  readonly #devices = new Map<string | null, string>();

  get contentType(): string {
    return this.#registry.contentType;
  }

  text(): Promise<string> {
    return this.#registry.metrics();
  }

  add(event: HistoryEvent): void {
    if (event.type === 'start') this.#start(event);
    else if (event.type === 'traffic') this.#addTraffic(event);
    else if (event.type === 'latency') this.#addLatency(event);
    else if (event.type === 'kernel-error') this.#addError(event);
    else if (event.type === 'log') this.#records.inc({ label: event.diagnosis.label });
    else if (event.type === 'probes-lost') this.#lost.inc(event.count);
    else if (event.type === 'probes') {
      this.#attached.set(Number(event.state === 'attached'));
      this.#failures.inc(Number(event.state === 'failed'));
    } else if (event.type === 'broker') {
      this.#up.set(Number(event.state === 'up'));
      if (event.state === 'exited') this.#attached.set(0);
    }
  }

  /** For final verdicts only, since a counter cannot take one back. */
  addVerdict({ verdict, error }: Correlation): void {
    this.#verdicts.inc({ verdict }, error.count);
  }

  /** A series that begins at zero shows its first increase in a graph. */
  #start({ nodes }: StartEvent): void {
    for (const verdict of ['correct', 'misclassified', 'silent', 'inconclusive']) {
      this.#verdicts.inc({ verdict }, 0);
    }
    for (const { name, role } of nodes.flatMap(({ listeners }) => listeners)) {
      for (const counter of [this.#calls, this.#sent, this.#copied, this.#blocked]) {
        counter.inc({ listener: name, role }, 0);
      }
    }
    for (const { path, device } of nodes.flatMap(({ logDirs }) => logDirs)) {
      this.#devices.set(path, device);
      for (const syscall of ['sendfile64', 'pread64', 'write', 'fsync']) {
        this.#errors.inc({ subject: 'file', syscall, errno: 'EIO', log_dir: path }, 0);
      }
    }
  }

  #addTraffic({ listener, role, ...traffic }: TrafficEvent): void {
    this.#calls.inc({ listener, role }, traffic.sendfileCalls);
    this.#sent.inc({ listener, role }, traffic.sendfileBytes);
    this.#copied.inc({ listener, role }, traffic.copiedBytes);
    this.#blocked.inc({ listener, role }, traffic.sendfileBlocked);
  }

  /** The library takes no ready-made buckets, so each call counts as the middle of its own. */
  #addLatency({ listener, role, buckets }: LatencyEvent): void {
    const series = this.#latency.labels({ listener, role });
    for (const { belowSeconds, count } of buckets) {
      for (let call = 0; call < count; call++) series.observe(belowSeconds * 0.75);
    }
  }

  #addError({ t, subject, syscall, errno, logDir, count }: Timed<KernelErrorEvent>): void {
    // A socket's failure says nothing of the directory that was being sent from.
    const dir = { log_dir: subject === 'file' ? (logDir ?? '') : '' };
    this.#errors.inc({ subject, syscall, errno, ...dir }, count);
    if (subject !== 'file') return;
    this.#lastError.set({ errno, ...dir, device: this.#devices.get(logDir) ?? '' }, t / 1000);
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    const registers = [this.#registry];
    return new Counter({ name: `sendfault_${name}_total`, help, labelNames, registers });
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `sendfault_${name}`, help, labelNames, registers: [this.#registry] });
  }
}
