/**
 * What two runs of the same scenarios must agree on. Which call meets a client's reset, and with
 * which errno, is a race; a disk error's call, count and place are not.
 */
export function verdictsOf({ status, scenarios }) {
  const essence = ({ listener, verdict, logLevel, impact, reaction, ...kernel }) => {
    const { syscall, errno, count, file, position } = kernel;
    const error = errno === 'EIO' ? { syscall, errno, count, file, position } : {};
    return JSON.stringify({ listener, verdict, logLevel, impact, reaction, ...error });
  };
  return {
    status,
    scenarios: scenarios.map(({ name, status, findings, delivery, doubts }) => {
      const distinct = [...new Set(findings.map(essence))].sort().map((text) => JSON.parse(text));
      return { name, status, findings: distinct, delivery, doubts };
    }),
  };
}
