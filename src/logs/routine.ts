import type { LogLevel, LogRecord } from '../model/log.ts';

export const quietLevels: readonly LogLevel[] = ['INFO', 'DEBUG', 'TRACE'];

/** A rule for a quiet record with no trace needs one of its words here. */
export const clues: readonly string[] = [
  'Exception',
  'Failed auth',
  'Connection with',
  'Stopping serving',
];

/**
 * No rule is tried on a routine record. That keeps a group or client name from passing for an
 * error, and lets a scan count such a record without parsing it.
 */
export function isRoutine({ level, message, trace }: LogRecord): boolean {
  return (
    trace === '' && quietLevels.includes(level) && !clues.some((clue) => message.includes(clue))
  );
}
