import type { LogRecord } from '../model/log.ts';
import type { Judgement } from './judge.ts';
import type { Names } from './names.ts';
import type { Rule } from './rules.ts';
import { unexplainedStorageFailure } from './rules.ts';

interface Failure {
  source: string;
  paths: string[];
  rule: Rule;
}

const MAX_FAILURES = 32;
const MAX_PATHS = 24;

/**
 * A broker states why a directory failed once, then logs a dozen consequences with no cause.
 * This gives them the cause of the failure that they follow.
 */
export class Aftermath {
  /** Newest first. */
  #failures: Failure[] = [];

  /** The rule to file a record under, given the one that it meets alone. */
  explain(rule: Rule, record: LogRecord, judgement: Judgement, names: Names, source: string): Rule {
    const paths = [...names.directories, ...names.files].slice(0, MAX_PATHS);
    const { exception, directoryFailed, storageException } = judgement;
    const statesCause = exception !== null && !exception.includes('KafkaStorageException');
    if (rule === unexplainedStorageFailure && !statesCause) {
      const earlier = this.#failures.find((f) => f.source === source && overlap(f.paths, paths));
      return earlier?.rule ?? rule;
    }
    if (directoryFailed || storageException || record.level === 'ERROR') {
      this.#failures.unshift({ source, paths, rule });
      this.#failures.splice(MAX_FAILURES);
    }
    return rule;
  }
}

/** A record that names no path may be about any. */
function overlap(some: string[], others: string[]): boolean {
  if (some.length === 0 || others.length === 0) return true;
  return some.some((one) => others.some((other) => within(one, other) || within(other, one)));
}

function within(path: string, folder: string): boolean {
  return path.startsWith(folder) && /^[/\\]?$/.test(path.charAt(folder.length));
}
