// The official MCP client, connected to `cmbuild mcp` in a test's project.

import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from '../rig.js';

export async function connect(t, project, flags = [], options = {}) {
  const client = new Client({ name: 'test-agent', version: '1' }, options);
  const env = { ...process.env, DOCKER_HOST: `unix://${project.base}/no-daemon` };
  const args = [CLI, 'mcp', '--wait', '900', ...flags];
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd: project.dir,
    env,
    stderr: 'ignore',
  });
  /** What the client could not read as the protocol. */
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);
  t.after(() => client.close());
  const request = async (name, args = {}, options = {}) => {
    const { content, isError } = await client.callTool(
      { name, arguments: args },
      { timeout: 300_000, ...options },
    );
    return { text: content[0].text, isError: Boolean(isError) };
  };
  const expecting = (isError) => async (name, args, options) => {
    const result = await request(name, args, options);
    assert.equal(result.isError, isError, result.text);
    return result.text;
  };
  return { client, transport, errors, call: expecting(false), refusal: expecting(true) };
}
