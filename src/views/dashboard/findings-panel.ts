import type { Finding, Verdict } from '../../model/results.ts';
import { plural } from '../../model/text.ts';
import type { ViewState } from '../../model/view.ts';
import { colours } from '../style.ts';
import { brokerText, callText, listenerText } from '../words.ts';
import { fit, type Line, type Size } from './spans.ts';

const worstFirst: (Verdict | null)[] = ['misclassified', 'silent', 'inconclusive', 'correct', null];

/** The answer so far, one line a finding: what the kernel said, against what the broker said. */
export function findingsPanel(state: ViewState, { width, height }: Size): Line[] {
  // A fault that nobody has met yet may still be met.
  const findings = state.judgement.findings
    .filter(({ verdict }) => verdict !== 'not-triggered' || state.ended)
    .toSorted((a, b) => worstFirst.indexOf(a.verdict) - worstFirst.indexOf(b.verdict));
  const roomy = width >= 140;
  const lines = findings.slice(0, height).map((finding) => findingLine(finding, roomy));
  if (findings.length === 0) lines.push([['No disk error so far.', 'bold']]);
  if (findings.length > height && height > 2) {
    lines[height - 1] = [`and ${plural(findings.length - height + 1, 'more finding')}`];
  }
  const faults = state.faults
    .toReversed()
    .map(({ id, broker, text, healedAt }): Line => [
      [fit(`FAULT ${id}`, 14), 'magenta', 'bold'],
      `broker ${broker}: ${text}${healedAt === null ? '' : ' (healed)'}`,
    ]);
  const nextStep = state.incidents.at(-1)?.nextStep;
  const advice: Line[] = nextStep ? [[[fit('NEXT STEP', 14), 'bold'], nextStep]] : [];
  return [...lines, ...faults, ...advice];
}

function findingLine(finding: Finding, roomy: boolean): Line {
  const { verdict, syscall, note, impact, broker, logLevel, logLabel } = finding;
  const word = fit((verdict ?? 'effect').toUpperCase(), 14);
  const lead: Line = [[word, 'bold', verdict === null ? 'magenta' : colours[verdict]]];
  const harm = impact.length > 0 ? `; ${roomy ? 'clients: ' : ''}${impact.join(', ')}` : '';
  if (syscall === null) return [...lead, `broker ${broker}: ${note ?? 'seen by clients'}${harm}`];
  const brief = logLevel === null ? brokerText(finding) : `logged ${logLevel} ${logLabel}`;
  return [
    ...lead,
    `${roomy ? `broker ${broker}, ` : ''}${listenerText(finding)}: `,
    [callText(finding), 'bold'],
    roomy && finding.file !== null ? ` on ${finding.file}` : '',
    ` → ${roomy ? brokerText(finding) : brief}${harm}`,
  ];
}
