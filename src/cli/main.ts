#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { exitCodes, reportError } from './exit.ts';
import { addLogs } from './logs.ts';

// Command files import their job only when they run, so that --help stays instant.
const program = new Command('sendfault')
  .description(
    'Break the disk under a real Kafka broker, watch the kernel,\nand say whether the broker told the truth.',
  )
  .showHelpAfterError('Add --help to see the options.')
  .exitOverride();

addLogs(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && exitCodes.error;
  else reportError(error);
}
