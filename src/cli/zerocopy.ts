import { type Command, Option } from 'commander';
import type { ZeroCopyOptions } from '../jobs/zerocopy.ts';
import { wantsColour } from './environment.ts';
import { asJob, numberFrom, withLabOptions } from './lab-options.ts';
import { deliver, deliverMarkdown, type OutputOptions } from './output.ts';

type Options = ZeroCopyOptions & OutputOptions & { explain?: boolean };

const examples = `
Examples:
  sudo sendfault zerocopy                              the gate, and what TLS costs
  sudo sendfault zerocopy --gate-only --kafka ~/kafka --junit zerocopy.xml
  sudo sendfault zerocopy --brokers 2 --cache both --java 25
  sudo sendfault zerocopy --explain                    the mechanism, without Kafka

Exit codes: 0 pass, 1 fail, 2 could not run, 3 inconclusive.`;

export function addZeroCopy(program: Command): void {
  withLabOptions(program.command('zerocopy'))
    .description('check that records still leave by sendfile, and measure the CPU of each listener')
    .option('--junit <file>', 'also write a JUnit report')
    .option('--markdown <file>', 'also write a Markdown summary')
    .option(
      '--min-ratio <share>',
      'the least share by sendfile (default: 0.99)',
      numberFrom(0, 1, false),
    )
    .option('--brokers <count>', 'with 2 or more, replication is judged too', numberFrom(1, 9))
    .addOption(
      new Option('--replication <protocol>', 'between brokers').choices(['plaintext', 'tls']),
    )
    .addOption(
      new Option('--cache <state>', 'of the page cache (default: warm)').choices([
        'warm',
        'cold',
        'both',
      ]),
    )
    .addOption(new Option('--gate-only', 'leave out the CPU measurements').conflicts('cache'))
    .option('--explain', 'time three ways for a JVM to send a file, instead')
    .addHelpText('after', examples)
    .action((options: Options) => (options.explain ? explain(options) : gate(options)));
}

async function gate(options: Options): Promise<void> {
  const result = await asJob(async (job) => {
    const { zerocopy } = await import('../jobs/zerocopy.ts');
    return zerocopy({ ...options, ...job });
  });
  const { listenerTitle, zeroCopyMarkdown, zeroCopyText } =
    await import('../views/zerocopy-text.ts');
  const blind = result.status === 'inconclusive';
  const cases = result.listeners
    .filter(({ expected }) => expected !== null)
    .map((listener) => ({
      name: `${listenerTitle(listener)} is ${listener.expected}`,
      status: blind ? result.status : listener.status,
      reasons: blind ? result.reasons : [listener.reason ?? ''],
      seconds: 0,
      details: `${listener.sendfileBytes} of ${listener.recordBytes} record bytes left by sendfile`,
    }));
  const suite = { name: `Zero-copy in Kafka ${result.kafka.version}`, cases };
  await deliver(options, result, zeroCopyText(result, wantsColour()), suite);
  await deliverMarkdown(options, zeroCopyMarkdown(result));
}

async function explain(options: Options): Promise<void> {
  const result = await asJob(async (job) => {
    const { explainZeroCopy } = await import('../jobs/zerocopy.ts');
    return explainZeroCopy({ ...options, ...job });
  });
  const { explainText } = await import('../views/zerocopy-text.ts');
  const details = explainText(result);
  const cases = [{ name: 'explain', ...result, seconds: 0, details }];
  await deliver(options, result, details, { name: 'Ways to send a file', cases });
}
