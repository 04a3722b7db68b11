const exception =
  /\b(?:[a-z]\w{0,40}\.){1,12}(?=[A-Z])[\w$]{0,80}(?:Exception|Error)(?![\w$]|\.\S).*/;
// Syslog writes a tab as #011.
const frame = /[ \t]*(?:#011)*at [\w$]/y;

/** Whether the line that starts at `start` is a stack frame. */
export function isFrame(text: string, start: number = 0): boolean {
  frame.lastIndex = start;
  return frame.test(text);
}

/** The exception that a line names, from its class to the end of the line. */
export function exceptionIn(line: string): string | undefined {
  return exception.exec(line)?.[0].trimEnd();
}

/** The first line of each exception in a trace. The innermost cause is last. */
export function exceptionsIn(trace: string): string[] {
  const found: string[] = [];
  for (let start = 0, end; start < trace.length; start = end) {
    end = trace.indexOf('\n', start) + 1 || trace.length;
    if (isFrame(trace, start)) continue;
    const line = trace.slice(start, end);
    const named = exceptionIn(line);
    if (named === undefined) continue;
    if (line.includes('Suppressed: ')) found.unshift(named);
    else found.push(named);
  }
  return found;
}
