// The parts of OpenAI's SDK that cmbuild uses. The build bundles them into this file, so the SDK is not installed.

export { APIConnectionError, APIError, OpenAI } from 'openai';
