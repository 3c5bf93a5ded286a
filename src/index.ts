// The API that rules are written against. It is all that a built-in rule may import from src/.

export type { Block, Datum, Page, Tone } from './api/blocks.js';
export type { FileInfo, Files } from './api/files.js';
export type { CommandHost, Folder, Host } from './api/host.js';
export type { Language, Program, ProjectFiles } from './api/language.js';
export type {
  Activation,
  ActiveFinder,
  AgentTool,
  Check,
  CommandCall,
  EnvironmentFiles,
  EnvironmentKind,
  FileComparison,
  Installer,
  LockedEnvironment,
  Mismatch,
  NamedStep,
  OpenEnvironment,
  Pack,
  PackageLister,
  PackCommand,
  Starter,
  Template,
  ToolRequest,
} from './api/pack.js';
export { listPackFiles, readPackFile } from './api/pack-files.js';
export type { PipelineDeclaration, TargetDeclaration } from './api/pipeline.js';
export type {
  ChatOptions,
  Command,
  Credential,
  CredentialRequest,
  Exit,
  Finished,
  GatheredItem,
  InputFile,
  Message,
  ModelUsage,
  PeekedFile,
  Price,
  Reply,
  Rule,
  RuleContext,
  Session,
  Tool,
  ToolCall,
  Workspace,
} from './api/rule.js';
export { defineRule } from './api/rule.js';
export { type EndedCommand, type Params, type Runner, type Texts, unquotedText } from './api/runner.js';
export type { Value } from './api/value.js';
export { isRecord } from './api/value.js';
export type { ProjectSummary, Service, Summariser, View, Viewed, ViewedStep } from './api/view.js';
export type {
  BuildEvent,
  BuildOptions,
  BuildReport,
  Status,
  StepReport,
} from './engine/options-and-events.js';
export { Fault, PipelineError } from './errors.js';
export { type HttpClient, type HttpResponse, loadHttp, type RateLimiter } from './http/load.js';
export { alignColumns } from './text/columns.js';
export { decodeLossy, decodeText, printable, withoutOverwritten } from './text/decode.js';
export { addressText, netrcLogin, replaceAddresses, withoutLogins } from './text/logins.js';
export { naturally } from './text/order.js';
export { parsePythonJson } from './text/python-json.js';
export { parseSheet, type Sheet } from './text/sheet.js';
export { quoteIfNeeded, quoteWord } from './text/shell-quote.js';
export { parseTable, type Table } from './text/table.js';
export { plural } from './text/units.js';
