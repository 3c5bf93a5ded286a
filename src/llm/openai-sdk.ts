// The parts of OpenAI's SDK that cmbuild uses. The build bundles them into this file, so the SDK is not installed.

export { APIConnectionError, APIConnectionTimeoutError, APIError, OpenAI } from 'openai';
