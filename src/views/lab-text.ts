import type { LabInfo } from '../model/lab.ts';
import { plural, printable } from '../model/text.ts';
import { shellWord, shorten, table } from './style.ts';

/** `labOption` is what the other commands need to find this lab, if anything. */
export function labText(info: LabInfo, labOption: string): string {
  const { bootstrap, certificateFile, clientProperties, partitions, nodes, overridden } = info;
  const brokers = nodes.filter(({ roles }) => roles.includes('broker')).length;
  const trust = `-X security.protocol=ssl -X ${shellWord(`ssl.ca.location=${certificateFile}`)}`;
  const rows = [
    ['plaintext', bootstrap.plaintext],
    ['  Java', clientProperties.plaintext],
    ['  kcat', `kcat -b ${bootstrap.plaintext} -L`],
    ['tls', bootstrap.tls],
    ['  Java', clientProperties.tls],
    ['  kcat', `kcat -b ${bootstrap.tls} ${trust} -L`],
    ['partitions', shorten(partitions.join(', '), 100)],
    ...(overridden.length > 0 ? [['overrode', overridden.join(', ')]] : []),
    ['evidence', info.runDir],
  ];
  const next = ['inject unreadable-block offset=500', 'dash', 'heal', 'down'];
  return printable(
    [
      `Kafka ${info.kafka.version} is up, with ${plural(brokers, 'broker')}.`,
      ...table(rows).map((row) => `  ${row}`),
      'Next:',
      ...next.map((command) => `  sudo sendfault ${command}${labOption}`),
    ].join('\n'),
  );
}
