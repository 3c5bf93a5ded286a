// The library API: define a rule, run a build. It is also all that a built-in rule may import.

export { build } from './engine/build.js';
export type { BuildEvent, BuildOptions, BuildReport, Status, StepReport } from './engine/request.js';
export { Fault, PipelineError } from './errors.js';
export type { Block, Datum, Tone } from './pipeline/blocks.js';
export type {
  Activation,
  ActiveFinder,
  Check,
  CommandCall,
  EnvironmentKind,
  Folder,
  Pack,
  PackageLister,
  PackCommand,
  Starter,
  Template,
} from './pipeline/pack.js';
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
  PeekedFile,
  Reply,
  Rule,
  RuleContext,
  Session,
  Tool,
  ToolCall,
  Value,
  Workspace,
} from './pipeline/rule.js';
export { defineRule } from './pipeline/rule.js';
export type { Service, View, Viewed } from './pipeline/view.js';
export { alignColumns } from './text/columns.js';
export { decodeLossy, decodeText, printable } from './text/decode.js';
export { addressText, replaceAddresses, withoutLogins } from './text/logins.js';
export { parseSheet, type Sheet } from './text/sheet.js';
export { parseTable, type Table } from './text/table.js';
export { plural } from './text/units.js';
