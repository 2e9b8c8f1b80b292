// Every client gets these and a loopback address, so that none looks for credentials or a host of its own.

export const KEY = "simulated-key";
export const AWS = { accessKeyId: "AKIDSIMULATED", secretAccessKey: "simulated-secret" };
export const REGION = "us-east-1";

/** Without one, the Vertex client starts looking for Google's default credentials, even if it is given a token. */
export const GOOGLE_AUTH_CLIENT = {
  getRequestHeaders: async () => new Headers({ authorization: `Bearer ${KEY}` }),
};

export const OFFLINE = {
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

// A developer's own settings would take the place of those above.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|AWS|AZURE|GEMINI|GOOGLE|OPENAI)_/.test(name)) Reflect.deleteProperty(process.env, name);
}
Object.assign(process.env, OFFLINE);
