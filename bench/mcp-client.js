// A shell front end to `cmbuild mcp`, on the official client, for a model that has only a shell.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const USAGE = `Usage: node bench/mcp-client.js DIR COMMAND
  start [FLAGS]      start \`cmbuild mcp FLAGS\` in DIR, in the background
  tools              list the tools
  call NAME [JSON]   call one. With a last argument "-", standard input is its "code"
  stop               end the server
  tally              count the finished repairs
`;
const SELF = fileURLToPath(import.meta.url);
const CLI = join(dirname(SELF), '../dist/src/cli/start.cjs');
// Relative to DIR, since the path of a socket has to be short.
const SOCKET = '.mcp.sock';
const CALLS = 'mcp-calls.jsonl';

const [folder, name, ...words] = process.argv.slice(2);
const commands = {
  start,
  serve,
  call,
  tally,
  tools: () => show({ tools: true }),
  stop: () => show({ stop: true }),
};
try {
  if (!Object.hasOwn(commands, name ?? '')) throw new Error(USAGE);
  process.chdir(folder);
  await commands[name]();
} catch (error) {
  console.error(error.syscall === 'connect' ? 'No server is running there. Run `start`.' : error.message);
  process.exitCode = 2;
}

async function start() {
  if (await send({ tools: true }).catch(() => undefined))
    throw new Error('A server is running there already.');
  rmSync(SOCKET, { force: true });
  const log = openSync('mcp-server.log', 'a');
  const stdio = ['ignore', log, log, 'ipc'];
  const child = spawn(process.execPath, [SELF, '.', 'serve', ...words], { detached: true, stdio });
  const [message] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (message !== 'ready') throw new Error('The server did not start: see mcp-server.log.');
  child.disconnect();
  child.unref();
  console.log('The server is running.');
}

/** The process in the background, which holds the connection. */
async function serve() {
  const { Client } = await import('@modelcontextprotocol/client');
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const client = new Client({ name: 'mcp-client.js', version: '1' });
  const args = [CLI, 'mcp', ...words];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env }));
  const answer = async ({ tools, stop, name, args }) => {
    if (tools)
      return {
        text: [client.getInstructions(), ...(await client.listTools()).tools.map(describe)].join('\n\n'),
      };
    if (stop) return client.close().then(() => ({ text: 'The server has stopped.' }));
    const options = { onprogress: () => undefined, resetTimeoutOnProgress: true };
    const { content, isError } = await client.callTool({ name, arguments: args }, options);
    const reply = { text: content.map((part) => part.text).join('\n'), isError };
    appendFileSync(CALLS, `${JSON.stringify({ at: new Date(), name, args, ...reply })}\n`);
    return reply;
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on('error', () => undefined);
    socket.on('data', (chunk) => chunks.push(chunk));
    socket.on('end', async () => {
      const reply = await Promise.resolve(Buffer.concat(chunks))
        .then((bytes) => answer(JSON.parse(bytes)))
        .catch((error) => ({ text: error.message, isError: true }));
      socket.end(JSON.stringify(reply));
    });
  });
  client.onclose = () => server.close();
  process.umask(0o077);
  server.listen(SOCKET, () => process.send('ready'));
}

function describe({ name, description, inputSchema: { properties = {}, required = [] } }) {
  const fields = Object.entries(properties).map(
    ([field, schema]) =>
      `  ${field}${required.includes(field) ? '' : '?'} (${schema.enum?.join('|') ?? schema.type}) ${schema.description ?? ''}`,
  );
  return [`${name}: ${description}`, ...fields].join('\n');
}

async function call() {
  const [tool, given = '{}'] = words.filter((word) => word !== '-');
  const code = words.at(-1) === '-' && { code: await text(process.stdin) };
  await show({ name: tool, args: { ...JSON.parse(given), ...code } });
}

function send(request) {
  return json(connect(SOCKET).end(JSON.stringify(request)));
}

async function show(request) {
  const reply = await send(request);
  console.log(reply.text);
  if (reply.isError) process.exitCode = 1;
}

/** A line for each notebook whose session ended, from the replay of its stored repair, and the totals. */
function tally() {
  const sessions = 'outputs/revive.session';
  const paths = existsSync(sessions) ? readdirSync(sessions, { recursive: true }) : [];
  const ids = paths.filter((path) => basename(path) === 'transcript.json').map(dirname);
  const totals = { sessions: ids.length, run_clean: 0, pass_guards: 0, same_results: 0, match_reference: 0 };
  for (const id of ids.sort()) {
    const path = `outputs/revive/${id}/repair.json`;
    const repair = existsSync(path) && JSON.parse(readFileSync(path, 'utf8'));
    if (!repair?.model?.outside || !repair.edits.some(({ by }) => by === 'model')) {
      console.log(`${id}: no repair by the agent`);
      continue;
    }
    const { success, reference, results, evidence, model, losses } = repair;
    totals.run_clean += Number(success.no_error);
    totals.pass_guards += Number(success.guards_passed);
    totals.same_results += Number(success.same_results);
    totals.match_reference += Number(success.same_results && reference.used);
    const against = reference.used ? 'the reference' : 'the saved outputs';
    const counts = `${model.rounds} calls, ${model.refusals.length} refused, ${losses.length} losses`;
    console.log(`${id}: ${results} against ${against} ${JSON.stringify(evidence)}; ${counts}`);
  }
  console.log(JSON.stringify(totals));
}
