/** The findings of a scenario as short lines, for comparing with what is expected. */
export function brief({ findings }) {
  return findings.map(({ listener, syscall, errno, verdict, logLevel, impact }) =>
    [listener, syscall, errno, verdict, logLevel, ...impact].filter(Boolean).join(' '),
  );
}

export const scenarioOf = (result, wanted) => result.scenarios.find(({ name }) => name === wanted);
