/**
 * What the JSON of exchanges and turns mostly holds between its ids, names and numbers. A stored body refers to its table
 * by place in this list, and to a phrase by place in that, so none may EVER change. To do better, add a table.
 */
const EXCHANGE = String.raw`
{"id":"  ","position":  ,"api":"anthropic.messages","model":"claude-  ,"api":"openai.responses","model":"gpt-
,"api":"openai.chat","model":"  ,"api":"gemini.generateContent","model":"gemini-  ,"api":"bedrock.converse","model":"  ,"api":"
","model":"  sonnet-  haiku-  opus-  ","agent":"  ","agent":"default  ","conversation":"  ","key":"  ","traceId":"  ","spanId":"
","traceFlags":1,"responseId":"  ","parent":"  ","responseId":"  ","requestId":"  ,"probe":true  ,"failure":"http_
","opens":true,"follows":[],"marks":["  ","opens":true,"follows":["  ","opens":false,"follows":["  "],"marks":["
id:toolu_01  id:srvtoolu_01  id:call_  id:resp_  id:fc_  id:tsc_  history:  ","history:  ","id:toolu_01  ","id:srvtoolu_01
toolu_01  srvtoolu_01  msg_01  call_  resp_  chatcmpl-  tsc_  req_  mcp__
"],"context":"held","catalogues":["  "],"context":"hidden","catalogues":["  "],"catalogues":["  "],"version":"  ","order":"  ","prompt":"
,"ownSearch":true  ,"indirect":true  ,"listing":"complete  ,"forced":true  ,"text":"  ,"queued":true
","loaded":[{"name":"  ,"loaded":[{"name":"  "},{"name":"  ","server":"  {"name":"
"}],"results":[],"steps":[  ","results":[],"steps":[  ,"results":[],"steps":[
"}],"results":[{"type":"result","id":"  ,"results":[{"type":"result","id":"  "}},{"type":"result","id":"  "}}],"steps":[  ],"steps":[
{"type":"search","id":"  ","mode":"bm25"},{"type":"result","id":"  ","mode":"regex"},{"type":"result","id":"  ","mode":"custom
","mode":"  {"type":"result","id":"  ","found":[{"name":"  ,"found":[{"name":"  ","found":[]}  "}]},{"type":"call","id":"
{"type":"call","id":"  ","itemId":"  ","tool":{"name":"  "},"invalidArguments":true  ,"error":"error"  ,"empty":true  ,"inText":true
,"unordered":true  ,"search":{"mode":"custom  ","query":"  ,"arguments":"{\"  ,"builtin":true  ,"fromCode":true
,"reported":[{"type":"search","id":"app_  ,"mentions":[{"tool":{"name":"  "},"named":["  ],"rejected":[  ],"form":"  ","newWords":
,"newBeside":  ,"newDetails":  "}}],"awaiting":true,"usage":{"input":  }],"awaiting":true,"usage":{"input":
,"awaiting":true,"usage":{"input":  ],"usage":{"input":  ,"output":  ,"cacheRead":  ,"cacheWrite":0}}  ,"cacheWrite":  ","  ":"
`;

const TURN = String.raw`
{"id":"  ","position":  ,"labels":[],"exchanges":["  ,"labels":["  "],"exchanges":["  "],"previous":["  ","  msg_01  resp_  chatcmpl-
"],"tally":{"slice":{"agent":"  ,"tally":{"slice":{"agent":"  ,"secondary":true  ,"inherited":{"loaded":[  {"name":"  ],"hidden":false}
default  ","model":"  ","model":"claude-  ","model":"gpt-  sonnet-  haiku-  opus-
","mode":"bm25","catalogue":"  ","mode":"regex","catalogue":"  ","mode":"custom","catalogue":"  ","mode":"none","catalogue":"
","mode":"  ","catalogue":"  ","evidence":"none","probe":false},"counts":[["turns","  ","evidence":"  ","probe":false},"counts":[["turns","
",1],["  ],["  ",1],["labelSource","  ",1],["catalogueOrder","  ",1],["prompt","
",1],["signal","  ",1],["signal","turnsWithSearch  ",1],["signal","turnsWithSearch",1],["signal","searches  ",1],["signal","calls
],["signal","callsWithInvalidArguments  ",1],["signal","callsWithInvalidArguments  ",1],["signal","abandonedTurns  ],["signal","
",1],["calledRank","  ],["calledRank","  ",1],["tokens","definitionsLoaded",  ",1],["tokens","definitionsSpared",  ],["tokens","definitionsSpared",
],["found","  \t",1],["found","  \tc",1],["found","  \t",1],["searched","1\t  \tc",1],["searched","1\t  ],["searched","
",1],["outcome","  ",1],["outcome","correct  ],["outcome","  ],["outcome","correct  not_retrieved  wrong_pick  no_pick
",1],["rate","retrievalRecall\t1\t1\t",1],["rate","firstSearchRecall\t1\t1\t
",1],["rate","selectionAccuracy\t1\t1\t",1],["rate","firstPickAccuracy\t1\t1\t",1],["rate","turnAccuracy\t1\t1\t
",1],["rate","turnAccuracy\t1\t1\t",1],["noTool","total  ",1],["rate","  ",1],["toolRate","  ",1],["serverRate","
retrievalRecall\t  firstSearchRecall\t  selectionAccuracy\t  firstPickAccuracy\t  turnAccuracy\t  0\t1\t  1\t1\t  2\t2\t  \t
",1],["toolRate","retrievalRecall\t1\t1\t  ",1],["toolRate","firstSearchRecall\t1\t1\t  ",1],["toolRate","selectionAccuracy\t1\t1\t
",1],["toolRate","firstPickAccuracy\t1\t1\t  ",1],["toolRate","turnAccuracy\t1\t1\t
",1],["serverRate","retrievalRecall\t1\t1\t  ",1],["serverRate","firstSearchRecall\t1\t1\t  ",1],["serverRate","selectionAccuracy\t1\t1\t
",1],["serverRate","firstPickAccuracy\t1\t1\t  ",1],["serverRate","turnAccuracy\t1\t1\t
",1],["needRank","  ",1],["noTool","  ",1],["confusion","  ",1],["culprit","  ",1],["lookalikePair","  lookalike
",1],["trials","miss",1],["trials","passedOver  ",1],["trials","passedOver  ],["trials","passedOver  ",1],["trials","
",1],["toolTrials","miss\t  ",1],["toolTrials","passedOver\t  ],["toolTrials","passedOver\t  ",1],["events","  ",1],["toolEvents","
",1],["trials","reports",1],["trials","needlessTool",1],["lists","
",1],["trials","reports",1],["trials","reportedLookalike",1],["trials","lookalike  ",1],["trials","needlessTool",1],["lists","
",1],["trials","noSearch",1],["trials","abandoned",1],["trials","emptySearch",1],["trials","failedSearch
",1],["trials","noSearch",1],["events","noSearch\t0  ",1]]},"definitions":  ,"tags":["  ,"announced":"[\"  ,"overcounted":[{"agent":"
`;

/** Phrases hold no white space. */
export const PHRASES = [EXCHANGE, TURN].map((text) => text.trim().split(/\s+/));

/** The table that each kind is written with today. */
export const PHRASES_FOR = { exchange: 0, turn: 1 };
