import type { Correlation } from '../../model/results.ts';
import type { ViewState } from '../../model/view.ts';
import { evidenceFacts } from '../words.ts';
import { fit, type Line, wrap } from './spans.ts';

const LABEL_WIDTH = 10;

/** One row's facts and stack trace, wrapped so that nothing is cut off. */
export function evidencePanel(
  state: ViewState,
  row: Correlation | undefined,
  width: number,
): Line[] {
  if (!row) return [];
  const facts = evidenceFacts(row, state).flatMap(([label, text]) =>
    wrap(text, width - LABEL_WIDTH).map((part, index): Line => [
      [fit(index === 0 ? label : '', LABEL_WIDTH), 'bold'],
      part,
    ]),
  );
  const trace = (row.log?.record.trace.split('\n') ?? []).flatMap((line) =>
    wrap(line, width - 2).map((part): Line => (/^\s/.test(line) ? ['  ', part] : [[part, 'red']])),
  );
  return [...facts, ...trace];
}
