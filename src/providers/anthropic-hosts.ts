import { anthropicMessages } from "./anthropic.js";
import { decodeSegment } from "./identity.js";
import type { Reader } from "./reader.js";

const BEDROCK = /\/model\/(.+)\/invoke(?:-with-response-stream)?$/;
/** An inference profile's or a provisioned model's name does not say whose model it is. */
const MAY_BE_CLAUDE = /anthropic|claude|application-inference-profile|provisioned-model/;
const VERTEX = /\/publishers\/anthropic\/models\/(?!count-tokens)([^/:]+)(?::|%3A)(?:streamR|r)awPredict$/;

/** Claude on another host: the Messages format, with the model in the path. */
function hosted(api: string, modelIn: (path: string) => string | undefined): Reader {
  const endpoint: Reader["endpoint"] = (method, path) => (method === "POST" && modelIn(path) ? "call" : undefined);
  return { ...anthropicMessages, api, endpoint, modelIn };
}

export const bedrockInvoke: Reader = {
  ...hosted("bedrock.invoke", (path) => {
    const model = decodeSegment(BEDROCK.exec(path)?.[1]);
    return model !== undefined && MAY_BE_CLAUDE.test(model) ? model : undefined;
  }),
  idHeader: "x-amzn-requestid",
  readRequest: (body) => ({ ...anthropicMessages.readRequest(body), foreign: body.anthropic_version === undefined }),
};

export const vertexRawPredict: Reader = hosted("vertex.rawPredict", (path) => decodeSegment(VERTEX.exec(path)?.[1]));
