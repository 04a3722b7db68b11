const exceptionLine =
  /\b(?:[a-z]\w{0,40}\.){1,12}[A-Z][\w$]{0,80}(?:Exception|Error)(?![\w$.]\w).*/;
// Frames are most of a trace, and name classes without saying anything about the cause.
const unlessFrame = /^(?![ \t]*at )[^\n]+/gm;

/** The exception that a line names, from its class to the end of the line. */
export function exceptionIn(line: string): string | undefined {
  return exceptionLine.exec(line)?.[0].trimEnd();
}

/** The first line of each exception in a trace. The innermost cause is last. */
export function exceptionsIn(trace: string): string[] {
  const found: string[] = [];
  for (const line of trace.match(unlessFrame) ?? []) {
    const exception = exceptionIn(line);
    if (exception === undefined) continue;
    if (line.includes('Suppressed: ')) found.unshift(exception);
    else found.push(exception);
  }
  return found;
}
