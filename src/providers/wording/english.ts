/** All that the reading of messages knows of English. */

const list = (words: string): string[] => words.trim().split(/\s+/);

/** Rough, and alike for a message and a name: `issues`, `closed` and `copies` meet `issue`, `close` and `copy`. */
export function stem(word: string): string {
  if (word.length <= 3 || word === "news") return word;
  const singular = word.replace(/ie[sd]$/, "y").replace(/(?<![su])s$/, "");
  const root = singular.replace(/(?<=.{3})(?:ing|ed)$/, "");
  return (root === singular ? root : root.replace(/([gmnpt])\1$/, "$1")).replace(/(?<=.{3})e$/, "");
}

const stems = (words: string): ReadonlySet<string> => new Set(list(words).map(stem));

/** Words that say nothing of what is asked for: grammar, manners, and talk about the conversation itself. */
export const FILLER = stems(`
  a an the this that these those there here it its i me my mine we us our you your he him his she her they them their
  one ones thing stuff something anything everything some any all both each every either other own same such
  am is are was were be been being do does did done doing have has had having will would shall should can could may might
  must not no nope nah never yes yeah ok okay oh ah ugh hmm hm um uh er oops whoops whoa wait hey hi hello well
  and or but so if as because since though although than then when where what which who why how while
  of in into on onto at to for from by with without via through over out up off about around under inside within
  please pls plz kindly thank thanks thx sorry apology apologies apologise apologize pardon excuse appreciate afraid mind
  bad fault mistake mistaken confusion misunderstood misunderstanding clear clearer unclear clarify specify specified
  actually really just only simply quite exactly obviously specifically definitely very much more most anymore longer
  always usually still again already ever even maybe perhaps probably possible instead rather better best prefer
  mean meant say said tell told ask want need like hope think thought refer talk intend suppose expect mention remember
  use using used try look go goes going gone went put keep kept live belong switch let way
  wrong right correct proper actual real whole useful fine tool mcp api server`);

/** Words that add nothing to a request, but may tell two tools apart. */
export const VAGUE = stems("app service system platform version account kind type place site page channel message");

/** What a tool does, as against what it does it to. */
export const ACTIONS = stems(`
  add book buy cancel change check close compare convert copy create delete download edit export fetch find generate get
  give list make merge modify move open plan play post print publish push read remove reply report reserve run save
  schedule search see send set share show start stop store sync turn update upload view write`);

export const DATES = stems(`
  monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday noon midnight morning
  afternoon evening january february march april june july august september october november december
  two three four five six seven eight nine ten eleven twelve`);

/** What people say, and the word that a tool's name may have for it. */
export const ALSO_CALLED: ReadonlyMap<string, string[]> = new Map(
  list(`
    pr:pull prs:pull mr:merge mrs:merge repo:repository doc:document,gdocs text:sms email:mail,gmail mail:email,gmail
    calendar:event,gcal,cal meeting:event,calendar event:calendar drive:gdrive spreadsheet:sheet,excel,gsheets
    sheet:spreadsheet,gsheets slides:presentation,ppt deck:presentation,ppt,slides powerpoint:ppt,pptx ticket:issue
    folder:directory,dir directory:dir database:db,sql db:database kubernetes:k8s,kubectl k8s:kubernetes dm:direct
    postgres:postgresql,pg postgresql:postgres mongo:mongodb picture:image,photo photo:image image:photo flight:plane
    cab:taxi,ride taxi:ride todo:task task:todo reminder:remind phone:call internet:web online:web tweet:twitter
    remove:delete graph:chart song:track,music dependency:deps github:gh terminal:bash,shell`).map((entry) => {
    const [said = "", others = ""] = entry.split(":");
    return [stem(said), others.split(",").map(stem)];
  }),
);

const anyOf = (...phrases: string[]): RegExp => new RegExp(`(?:^| )(?:${phrases.join("|")})(?= |$)`);

// The patterns below are tried on one clause, in lower case and with contractions spelt out.

/** What follows is turned down. */
export const REFUSAL = anyOf(
  "not|never(?! mind)|without|instead of|rather than|as opposed to|no need|no longer|nothing to do with",
  "stop using|skip|forget|why (?:did|are|would) you|(?:moved|switched|migrated) (?:off|away|from)",
);
/** What follows describes what the agent did, or is turned down by a word that may also stand alone. */
export const COMPLAINT =
  /^(?:no|wrong|(?:that|this|those|these) (?:is|was|are|were)|you (?:just )?(?:\w+ed|sent|made|put|gave))(?= )/;
/** Ends the reach of a refusal where no comma does. */
export const RESUMES = /(?<=\w) (?:i|we|just|please|so|and|(?<!to )(?:use|try))(?= )/;

/** The speaker says that the last request was misread. */
export const REPAIR = anyOf(
  "meant|i mean|i (?:\\w+ )?(?:said|asked|wanted|needed|intended|expected)|i told you",
  "i (?:was|am) (?:\\w+ )?(?:asking|talking|thinking|referring|hoping|expecting|after)|i was looking",
  "instead|rather|^wrong|(?:is|was|used|picked|chose) (?:the )?wrong|supposed to|belongs|not use|stop using",
  "(?:it|that|this) should(?: not)? (?:be|go)|should(?: not)? have|(?:needs|has) to (?:be|go)",
  "would be (?:better|more)|not (?:that|this|there|those|these|what|quite|the (?:right|one))",
);
/** "Slack, not email", as against "I am not" and "not yet". */
export const CONTRAST =
  /(?:^|(?<!\b(?:do|does|did|am|is|are|was|were|have|has|can|could|will|would|should|i|or|if|why)) )not (?!bad|sure|yet|now|really|at all|too|so|very|right now|a problem)/;
export const DENIAL = /^(?:no(?! need)|nope|nah)(?= |$)/;
export const HESITATION = anyOf("sorry|oops|whoops|actually|wait|prefer|my bad|my mistake|apologies|ugh|hmm");
/** Points to a place or a means, when it stands just before a name. */
export const MEANS =
  /(?:^| )(?:in|on|via|through|with|by|from|to(?=$| (?:the|my|our)\b)|into|use|uses|using|try)(?: (?:the|my|our|a|an))?(?: \w+)?$/;
export const QUESTION = /^(?:what|which|who|when|where|how|is|are|does|did|has|any|anything|will)(?! (?:i|we) )(?= )/;
export const BEFORE_VERB = /(?:^|(?:^| )(?:please|just|you|to|no|i|we|us|let|and|so))$/;
export const OBJECTS: ReadonlySet<string> = new Set(list("it him her them me us that this the a an my our"));
export const WISH = anyOf("need|want|like|looking|help|tell|let");
export const REFERS_BACK = anyOf("it|that|this|them|those");
/** What follows is a thing, though it may look like a verb. */
export const BEFORE_NOUN = /(?:^| )(?:use|using|with|a|an|the)$/;

/** The last request stands, and this is one more. */
export const ADDITION = anyOf("also|too(?= please|$)|as well|additionally|in addition|plus|besides|likewise|both");
/** The same, unless the message also says that it was misread. */
export const MOVING_ON = anyOf(
  "another|the same|same (?:for|on|in|with|thing)|back to|forget (?:it|that|about)|scratch that",
  "^(?:ok |okay |so )?(?:and|now|then|next|finally|lastly)|afterwards?|after (?:that|this|it)|first$|next$|later",
  "(?:what|how) about|once (?:that|it|you)|while (?:you|we)|before (?:that|you|we|i)|one more|by the way|btw",
);
export const APPROVAL =
  /^(?:oh |no )?(?:(?:that|this|it) (?:is|was|looks|sounds) |looks |sounds |very )?(?:yes|yeah|yep|sure|ok|okay|alright|great|good|perfect|nice|cool|awesome|excellent|fine|thanks|thank you|that works)(?= |$)/;
/** The speaker takes back a request that was read rightly. */
export const RETRACTION = anyOf("never ?mind|changed? (?:of |my )(?:mind|plans?)|second thoughts?|in that case");
