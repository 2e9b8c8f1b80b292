if (!require("node:worker_threads").isMainThread) require("node:fs").writeSync(2, "preloaded in a worker\n");
