import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { Benchmark, Measurement } from './benchmark.ts';

const suffix = '.bench.ts';
const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' } },
  allowPositionals: true,
});
const all = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(suffix))
  .map((file) => file.slice(0, -suffix.length));
const unknown = positionals.find((name) => !all.includes(name));
if (unknown !== undefined) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);
  process.exit(2);
}

function describe({ name, baseline, ratio, target, figures }: Measurement): string {
  const details = Object.entries(figures).map(([key, value]) => `${key} ${+value.toPrecision(3)}`);
  const outcome = ratio >= target ? 'met' : 'MISSED';
  return `${name}: ratio ${ratio.toFixed(2)}, target ${target}, ${outcome}\n  against ${baseline}\n  ${details.join(', ')}`;
}

const benchmarks: Measurement[] = [];
for (const name of positionals.length > 0 ? positionals : all) {
  console.error(`Timing ${name}...`);
  const { benchmark } = (await import(`./${name}${suffix}`)) as { benchmark: Benchmark };
  const measured = await benchmark();
  benchmarks.push(...measured);
  if (!values.json) console.log(measured.map(describe).join('\n'));
}
if (values.json) console.log(JSON.stringify({ benchmarks }, null, 2));
