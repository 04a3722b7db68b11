import { closest, distance } from 'fastest-levenshtein';

/** "Did you mean ...?" if one choice is near enough, and else the list of them. */
export function suggest(word: string, choices: readonly string[]): string {
  const lowered = choices.map((choice) => choice.toLowerCase());
  const nearest = choices.length > 0 ? closest(word.toLowerCase(), lowered) : '';
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3);
  if (nearest !== '' && isNear) return `Did you mean "${choices[lowered.indexOf(nearest)]}"?`;
  return `Choose from: ${choices.join(', ')}.`;
}
