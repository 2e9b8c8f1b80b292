/** A word starts here, also right after an escape in JSON text. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]))`;

const KEY_SHAPES = [
  String.raw`sk-[\w-]{16,}`,
  String.raw`[spr]k_(?:live|test)_\w{12,}`,
  String.raw`(?:gh[pousr]|github_pat|hf|npm|gsk)_\w{20,}`,
  String.raw`(?:glpat|xox[a-z]|xapp|xai)-[\w-]{12,}`,
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}`,
  String.raw`AIza[\w-]{30,}`,
  String.raw`eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*`,
  String.raw`(?<=Bearer )[\w.~+/=-]{12,}`,
  String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^"-]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?`,
];
const KEY = new RegExp(`${START}(?:${KEY_SHAPES.join("|")})`, "g");
const URL_PASSWORD = /(:\/\/[^\s:/@"]{0,100}:)[^\s/@"]{1,200}(?=@)/g;
const NAMED_SECRET =
  /((?:password|passwd|secret|token|api[ _-]?key|access[ _-]?key|authorization)\\?"?\s{0,3}[:=]\s{0,3})(?:(\\?")[^"\\]+|[^\s"\\,;&{[]+)/gi;
const EMAIL = /[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu;
const DIGITS = /(?<!\d)\d(?:[ -]?\d){12,}/g;

/** For text that is stored whatever the settings, such as a tool's definition. JSON stays JSON. */
export function redactKeys(text: string): string {
  return text.replace(KEY, "[key]").replace(URL_PASSWORD, "$1[key]");
}

/** Removes keys, e-mail addresses and card numbers. */
export function redact(text: string): string {
  const withoutKeys = redactKeys(text).replace(NAMED_SECRET, "$1$2[key]");
  return (text.includes("@") ? withoutKeys.replace(EMAIL, "[email]") : withoutKeys).replace(DIGITS, redactCards);
}

/** A card number is often followed by more digits, its expiry date say, so each run of groups is tried. */
function redactCards(run: string): string {
  const parts = run.split(/(?<=\d)(?=[ -])/);
  for (let start = 0; start < parts.length; start++) {
    let digits = "";
    for (let end = start; end < parts.length && digits.length < 19; end++) {
      digits += parts[end]?.replace(/\D/, "");
      if (!isCardNumber(digits)) continue;
      parts.splice(start, end - start + 1, `${/^\D?/.exec(parts[start] ?? "")?.[0]}[card]`);
      break;
    }
  }
  return parts.join("");
}

function isCardNumber(digits: string): boolean {
  if (!/^[2-6]\d{12,18}$/.test(digits)) return false;
  let luhn = 0;
  for (let index = 0; index < digits.length; index++) {
    const digit = Number(digits.at(-1 - index)) * (index % 2 === 1 ? 2 : 1);
    luhn += digit > 9 ? digit - 9 : digit;
  }
  return luhn % 10 === 0;
}
