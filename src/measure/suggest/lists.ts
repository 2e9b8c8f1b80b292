import { wordSet } from "../collections.js";

/** They say nothing of which tool is needed. */
export const FILLERS = wordSet(`
  a about all also am an and any are as at be been but by can could did do does for from had has have he her hey hi
  him his how i if in into is it its just me my no not of on or our please she should so some than thanks that the
  their them then there these they this those to us was we were what when where which who why will with would you your
`);

/** Names of people that an English dictionary also lists in lower case. */
export const NAMES = wordSet(`
  abbey alder amber angel archer ash aspen autumn bailey baker barber barker basil beau beck bell belle berry beryl
  billy bishop blossom bob bobby bonnie booth brad brandy brewer brook brooks brown buck bud buddy bush butler cam
  carol carpenter carter chandler chapman chase chastity cherry chuck clay clement cliff colleen collier constance
  cooper coral crane crystal curt daisy dale dawn dean deb derrick destiny dick dirk doe dolly don drake drew duke
  earl eddy emery eve faith fanny felicity fern fisher fletcher flora ford forester foster fowler fox frank franklin
  gale garrison gene gill ginger ginny glen grace graham griffin guy hale hank harmony harper harry hazel heath
  heather hector henry holly homer hunter hyacinth iris ivy jack jade jasmine jasper jay jenny jerry jimmy joe joey
  john johnny josh joy juniper ken kent king kit kitty knight lacy lamb lance lark laurel lea lee lily linden marge
  maria marigold marina marsh marshal marshall martin mason matt max maxim meg melody mercy merle mike miller misty
  molly moor morris myrtle nelson newton nick noel norm olive opal paddy palmer parker pat patience patsy patty pearl
  peg penny perry peter phoebe pierce piper poppy porter potter primrose prudence randy raven ray reed rex rick rob
  robin rod roger roman rose rosemary rowan ruby rusty sage sally sandy sawyer scarlet serenity shepherd sherry sierra
  smith sol sonny spencer sterling sue tanner taylor ted teddy terry thatcher timothy toby tom tommy tony trinity troy
  tucker turner valentine verity victor victoria violet wade walker ward warren weaver wheeler willow willy wolf woody
  wren wright
`);

/** As often a thing as a person, so what comes before decides. */
export const NAMES_OR_THINGS = wordSet(`
  art banks bill bird black candy chance charity chip cook day farmer field fields forest grant gray green hall hill
  honey hope lane liberty long love mark miles page park price rice rich river sky snow spring star stone summer wells
  west white winter wood woods young
`);

/** What dates and spelt-out numbers are made of. */
const DATES_AND_NUMBERS = wordSet(`
  january february march april may june july august september october november december jan feb mar apr jun jul aug
  sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays
  fridays saturdays sundays mon tue wed thu fri sat zero one two three four five six seven eight nine ten eleven twelve
  thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
  hundred thousand first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth
`);

/** They tell of someone's health, sex life, faith or record, and a description is read by every user's model. */
const SENSITIVE = wordSet(`
  abortion abortions addict addicted addiction aids alcoholic alcoholism allergic amphetamine amputation anorexia
  antidepressant antidepressants anxiety asthma asylum atheist autism autistic bankrupt biopsy bipolar bisexual
  bulimia cancer catholic chemo chemotherapy chlamydia cholesterol codeine colostomy concussion contraception
  contraceptive convicted deaf dementia deportation depressed depression diabetes diabetic dialysis disability divorce
  divorced dyslexia eczema epilepsy epileptic erectile estrogen felony fertility gay gonorrhea gout hemorrhoids hernia
  heroin herpes hiv homosexual hospice hypertension impotence incontinence infertility insomnia insulin lesbian
  lithium lupus lymphoma malaria measles melanoma menopause methadone migraine migraines miscarriage morphine mosque
  mumps obese obesity oncologist oncology opioid overdose pacemaker parole penicillin pneumonia pregnancy pregnant
  probation psychiatric psychiatrist queer rape rehab relapse schizophrenia seizure seizures shingles suicidal suicide
  synagogue syphilis testosterone transgender transplant tumor tumors tumour tumours ulcer undocumented
`);
const MEDICAL_ENDING = /...(?:itis|[oa]sis|a?emia|ectomy|oscopy|opathy|phobia|plasty)$/;

/** Never added, however it is used and whoever lists it. */
export function isPersonal(word: string): boolean {
  return NAMES.has(word) || DATES_AND_NUMBERS.has(word) || SENSITIVE.has(word) || MEDICAL_ENDING.test(word);
}

/** A condition or a drug follows. */
export const DIAGNOSES = wordSet("diagnosed prescribed suffer suffering suffers");

/** A drug may come before. */
export const DOSES = wordSet("capsules dosage dose doses injection mg ointment pill pills prescription");

/** Places that an English dictionary also lists in lower case, and what comes before them as places. */
export const PLACES = wordSet(`
  anchorage bath berlin bologna boulder buffalo canton chad chile china cologne concord cork derby fargo guinea hamburg
  hull independence japan jersey limerick mesa mobile morocco nice orange panama phoenix providence queens reading
  rugby sandwich savannah shanghai surrey turkey wales wellington york
`);
export const TOWARDS = wordSet("around at by for from in near of off on to via visit visiting");

export const DETERMINERS = wordSet("a an the my our your this that each every last latest");

/** A name or an example follows. */
export const TITLES = wordSet("mr mrs ms miss mx dr prof sir dear named called aka surname signed e.g eg example");

/** A name may follow, or an ordinary word. */
export const ADDRESSERS = wordSet(`
  ask call cc email invite message meet notify pay ping remind tell text thank boss brother client colleague customer
  daughter friend husband manager patient sister son user wife
`);

/** With "is" or a colon, the rest of the clause is its value. */
export const FIELDS = wordSet(`
  address alias answer code handle id key login name nickname passcode passphrase password phrase pin secret token
  username
`);

/** Its value follows, with or without an "is". */
export const SECRETS = wordSet("codeword passcode passphrase passwd password pwd username");

export const STREETS = wordSet(`
  alley ave avenue blvd boulevard close court crescent drive gardens grove highway lane mews parade place plaza quay
  rd road row square st street terrace walk way wharf
`);

/** These end an address even with no house number. */
export const PLAIN_STREETS = wordSet("ave avenue blvd boulevard crescent lane mews rd road st street terrace");
