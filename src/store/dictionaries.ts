/**
 * What bodies of each kind mostly hold, the commonest last. A stored body refers to its dictionary by place in this
 * list and into it by offset, so none may EVER change. To do better, add one. They hold nothing of any user's.
 */
const EXCHANGE = String.raw`"failure":"http_","requestId":"req_","parent":"","probe":true,"forced":true,"queued":true,
"context":"held","ownSearch":true,"indirect":true,"listing":"complete","reported":[{"type":"search","mode":"prefilter"}],
"mentions":[{"tool":{"name":""},"named":[""],"rejected":[],"form":"request","newWords":0,"newBeside":0,"newDetails":0}],
"error":"","empty":true,"inText":true,"unordered":true,"search":{"mode":"custom","query":"","arguments":"{\"query\":\"
"text":"","key":"","conversation":"","traceId":"","spanId":"","traceFlags":1,"api":"gemini.generateContent","mode":"regex"
"api":"openai.chat","id":"chatcmpl-","api":"openai.responses","model":"gpt-","id:resp_","id:fc_","id:call_","itemId":"tsc_
{"name":"mcp__","server":"get_list_create_update_delete_search_","invalidArguments":true}],
"found":[]},"results":[],"steps":[{"type":"call","id":"toolu_01","tool":{"name":"§"},"invalidArguments":true}],"awaiting":true,"usage":{"input":
","responseId":"①","opens":true,"follows":[],"marks":["history:"],"catalogues":["§"],"version":"","order":"","prompt":"","results":[],"steps":[],"usage":{"input":
","responseId":"①","opens":false,"follows":["id:toolu_01","id:srvtoolu_01","history:","history:"],"marks":["history:
","loaded":[{"name":"§"},{"name":"§"}],"results":[{"type":"result","id":"toolu_01","tool":{"name":"§"}}],"steps":[],"usage":{"input":
{"id":"①","position":②,"api":"anthropic.messages","model":"claude-sonnet-","agent":"default","responseId":"①
","opens":true,"follows":["history:"],"marks":["id:srvtoolu_01","id:toolu_01"],"catalogues":["§"],"version":"","order":"","prompt":"
"}],"results":[],"steps":[{"type":"search","id":"srvtoolu_01","mode":"bm25"},{"type":"result","id":"srvtoolu_01
","found":[{"name":"§"},{"name":"§"}]},{"type":"call","id":"toolu_01
","tool":{"name":"§"}}],"awaiting":true,"usage":{"input":1,"output":1,"cacheRead":0,"cacheWrite":0}}`;

const TURN = String.raw`"secondary":true,"inherited":{"loaded":[{"name":""}],"hidden":false},"overcounted":[{"agent":"
"announced":"[\"correct\",\"user\",[],[]]","evidence":"known",["labelSource","user",1],["culprit","not_retrieved\t
["signal","abandonedTurns",1],["signal","emptySearches",1],["events","abandoned\t0",1],"tags":["emptyHanded","abandoned"]
["signal","searches",1],["signal","calls",1],["signal","callsWithInvalidArguments",1],["calledRank","1",1],["lookalike","other",1],["lookalikePair","§
firstSearchRecall\t0\t1\t",["events","lookalike\t0",1],["toolEvents","lookalike\t0\t§",1]]},"definitions":3,"tags":["lookalike\t§
"exchanges":["①"],"previous":[""],"tally":{"slice":{"agent":"","mode":"none","catalogue":"
",1],["outcome","correct",1],["rate","turnAccuracy\t1\t1\t",1],["noTool","total",1],["confusion","\t",1],["trials","reports",1],["trials","needlessTool",1],["lists","§
",1],["trials","noSearch",1],["events","noSearch\t0",1]]},"definitions":3}["rate","selectionAccuracy\t2\t2\t",1],["trials","passedOver",2],
{"id":"①","position":②,"labels":[],"exchanges":["①","msg_01"],"previous":["msg_01","①"],"tally":{"slice":{"agent":"default","model":"claude-
","mode":"bm25","catalogue":"","evidence":"none","probe":false},"counts":[["turns","3",1],["catalogueOrder","",1],["prompt","
",1],["signal","turnsWithSearch",1],["signal","searches",1],["signal","calls",1],["calledRank","1",1],["tokens","definitionsLoaded",
],["tokens","definitionsSpared",],["found","§\tc",1],["found","§\t",1],["found","§\t",1],["searched","1\t§
",1],["outcome","correct",1],["rate","retrievalRecall\t1\t1\t",1],["rate","firstSearchRecall\t1\t1\t",1],["rate","selectionAccuracy\t1\t1\t",1],["rate","firstPickAccuracy\t1\t1\t",1],["rate","turnAccuracy\t1\t1\t",1],["toolRate","retrievalRecall\t1\t1\t§
",1],["toolRate","firstSearchRecall\t1\t1\t§",1],["toolRate","selectionAccuracy\t1\t1\t§",1],["toolRate","firstPickAccuracy\t1\t1\t§",1],["toolRate","turnAccuracy\t1\t1\t§
",1],["serverRate","retrievalRecall\t1\t1\t§",1],["serverRate","firstSearchRecall\t1\t1\t§",1],["serverRate","selectionAccuracy\t1\t1\t§",1],["serverRate","firstPickAccuracy\t1\t1\t§",1],["serverRate","turnAccuracy\t1\t1\t§
",1],["needRank","1",1],["confusion","§\t§",1],["trials","miss",1],["trials","passedOver",1],["toolTrials","miss\t§",1],["toolTrials","passedOver\t§
",1],["trials","reports",1],["trials","reportedLookalike",1],["trials","lookalike",1],["trials","needlessTool",1],["lists","§
",1],["trials","noSearch",1],["trials","abandoned",1],["trials","emptySearch",1],["trials","failedSearch",1]]},"definitions":3}`;

const SUMS = String.raw`["toolTrials\n\n\n\nnone\nmiss\t",[0],[1]],["toolTrials\n\n\n\nnone\npassedOver\t",["found\n\n\n\nnone\n
["searched\n\n\n\nnone\n",["prompt\n\n\n\nnone\n",["culprit\n\n\n\nknown\n",["labelSource\n",["lookalikePair\n\n\n\nnone\n",
{"tails":["miss","passedOver","reports","reportedLookalike","lookalike","needlessTool","noSearch","abandoned","emptySearch","failedSearch","lookalike\t0","noSearch\t0","abandoned\t0"
["trials\nclaude-\n\n\nnone\n",[0,1,2,3,4,5,6,7,8,9],[1,1,1,1,1,1,1,1,1,1]],["lists\n",["events\n",["toolEvents\n",
"runs":[["toolRate\n\n\n\nnone\nretrievalRecall\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nfirstSearchRecall\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nselectionAccuracy\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nfirstPickAccuracy\t1\t1\t",[0],[1]],["toolRate\n\n\n\nnone\nturnAccuracy\t1\t1\t",[0],[1]],["serverRate\n\n\n\nnone\nretrievalRecall\t1\t1\t",["confusion\n\n\n\nnone\n",
{"tails":["","input","output","cacheRead","cacheWrite","3","turnsWithSearch","searches","calls","callsWithInvalidArguments","abandonedTurns","emptySearches","1","2","definitionsLoaded","definitionsSpared","correct","total","other",
"retrievalRecall\t1\t1\t","firstSearchRecall\t1\t1\t","selectionAccuracy\t1\t1\t","firstPickAccuracy\t1\t1\t","turnAccuracy\t1\t1\t"],"runs":[["exchanges\nclaude-\n\n\nnone\n",[0],[1]],["tokens\n
]],["turns\n\nbm25\n\nnone\n",[5],[1]],["catalogueOrder\n]],["signal\n]],["calledRank\n]],["outcome\n]],["rate\n]],["needRank\n]],["noTool\n]],["lookalike\n]]]}`;

/** The codes that a vocabulary gives a row's own id and position, and the sign that starts any other. */
const MARKS: Record<string, string> = { "①": "\u0001\u0000\u0000", "②": "\u0001\u0000\u0001", "§": "\u0001", "\n": "" };

export const DICTIONARIES = [EXCHANGE, TURN, SUMS].map((text) =>
  Buffer.from(text.replace(/[①②§\n]/g, (mark) => MARKS[mark] ?? "")),
);

/** The dictionary that each kind is packed with today. */
export const DICTIONARY_FOR = { exchange: 0, turn: 1, sums: 2 };
