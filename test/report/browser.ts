import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { eventually, scratch } from '../support/cli.ts';

/**
 * Loads a file in headless Chromium, over its debugging pipe. Gives the value of `expression`
 * there, what the console and the browser complained of, and every request that the page made.
 */
export async function render(path, expression) {
  const flags = ['--headless', '--no-sandbox', '--remote-debugging-pipe'];
  const offline = ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND'];
  const browser = spawn('chromium', [...flags, ...offline, `--user-data-dir=${scratch()}`], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const closed = once(browser, 'close');
  const messages = [];
  let pending = '';
  browser.stdio[4].setEncoding('utf8').on('data', (text) => {
    const parts = (pending + text).split('\0');
    pending = parts.pop();
    messages.push(...parts.map((part) => JSON.parse(part)));
  });
  let lastId = 0;
  const call = async (method, params = {}, sessionId = undefined) => {
    const id = ++lastId;
    browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return (await eventually(() => messages.find((one) => one.id === id), method)).result;
  };
  const events = (pattern) => messages.filter(({ method }) => pattern.test(method));
  try {
    const { targetId } = await call('Target.createTarget', { url: 'about:blank' });
    const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
    for (const domain of ['Runtime', 'Log', 'Network'])
      await call(`${domain}.enable`, {}, sessionId);
    const evaluate = async (expression) =>
      (await call('Runtime.evaluate', { expression, returnByValue: true }, sessionId))?.result
        .value;
    await call('Page.navigate', { url: pathToFileURL(path).href }, sessionId);
    const loaded = 'location.protocol === "file:" && document.readyState === "complete"';
    await eventually(() => evaluate(loaded), 'the page to load');
    return {
      value: await evaluate(expression),
      complaints: events(/^(Log\.entryAdded|Runtime\.(consoleAPICalled|exceptionThrown))$/),
      requests: events(/^Network\.requestWillBeSent$/).map(({ params }) => params.request.url),
    };
  } finally {
    browser.stdio[3].end(`${JSON.stringify({ id: 0, method: 'Browser.close' })}\0`);
    await closed;
  }
}
