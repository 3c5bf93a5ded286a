// The parts of the official MCP SDK that cmbuild uses. The build bundles them into this file, so the SDK is not installed.

export {
  CLIENT_INFO_META_KEY,
  fromJsonSchema,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
export { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
