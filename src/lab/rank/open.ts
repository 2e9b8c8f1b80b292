import { InvalidInputError } from "../../support/errors.js";
import { bm25Ranker } from "./bm25.js";
import { defaultCache } from "./embed/cache.js";
import type { Embedder } from "./embed/embedder.js";
import { endpointEmbedder } from "./embed/endpoint.js";
import { localEmbedder } from "./embed/local.js";
import { embeddingsRanker } from "./embed/ranker.js";
import { moduleRanker } from "./module.js";
import { DEFAULT_MODEL, DEFAULT_REGEX_TIMEOUT, kindOf, misfitsOf, type RankerOptions } from "./options.js";
import type { Ranker } from "./ranker.js";
import { regexRanker } from "./regex/ranker.js";

export async function openRanker(options: RankerOptions): Promise<Ranker> {
  const { ranker = "bm25", regexTimeout = DEFAULT_REGEX_TIMEOUT } = options;
  const [misfit] = misfitsOf(options);
  if (misfit) {
    const flag = misfit[0].replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new InvalidInputError(`--${flag} goes with --ranker ${misfit[1]}, and the ranker is ${ranker}`);
  }
  const kind = kindOf(options);
  if (kind === "bm25") return bm25Ranker(options);
  if (kind === "regex") return regexRanker(regexTimeout);
  if (kind === "embeddings") return embeddingsRanker(embedderOf(options), options.cache || defaultCache());
  return moduleRanker(ranker);
}

function embedderOf({ embeddingsUrl, embeddingsModel }: RankerOptions): Embedder {
  if (embeddingsUrl === undefined) return localEmbedder(embeddingsModel || DEFAULT_MODEL);
  if (embeddingsModel) return endpointEmbedder(embeddingsUrl, embeddingsModel);
  throw new InvalidInputError("--embeddings-url needs --embeddings-model, the model's name at that endpoint");
}
