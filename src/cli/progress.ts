import { printable } from '../model/text.ts';
import type { Progress } from '../model/wait.ts';

/** On a terminal, one line that keeps a clock. Elsewhere, a plain line for each step. */
export function startProgress(): { progress: Progress; end: () => void } {
  const { stderr } = process;
  const clock = (): string => `${(performance.now() / 1000).toFixed(1).padStart(5)}s`;
  if (!stderr.isTTY) {
    return {
      progress: (text) => stderr.write(`${clock()} ${printable(text)}\n`),
      end: () => undefined,
    };
  }
  let current = '';
  const draw = (): void => {
    if (current) stderr.write(`\r${`${clock()} ${current}`.slice(0, stderr.columns - 1)}\x1b[K`);
  };
  const timer = setInterval(draw, 100).unref();
  return {
    progress: (text) => {
      current = printable(text).replace(/\s/g, ' ');
      draw();
    },
    end: () => {
      clearInterval(timer);
      if (current) stderr.write('\r\x1b[K');
      current = '';
    },
  };
}
