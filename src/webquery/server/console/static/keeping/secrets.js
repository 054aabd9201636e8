// Tells the names and texts that may be, or hold, a password or a token.

const PASSWORD = new RegExp(
  "(?<!by|com|over|under|sur|tres)pass(?!enger|port|age|ed\\b|ing|iv|ion)|pwd|pw(?![a-z])" +
    "|secret(?!ar)|(?:api|access|private|auth).?key|credential|session.?id|sessid" +
    "|kennwort|wachtwoord|contrase|senha|lösenord|hasło|пароль|密码|パスワード",
  "i",
);
const TOKEN = new RegExp(
  "(?<!(?:page|next|cursor|continuation).?)token|signature|authorization|cookie" +
    "|(?<![a-z])(?:pin|otp|jwt|sig|auth)(?![a-z])" +
    "|(?:^\\W*|(?<!sort|order|group|primary|foreign|row|search|filter|issue|project)[_-])key\\W*$",
  "i",
);
// A password is often typed as it is, with a # or a / that would end the server's name.
const USER_INFO = new RegExp(
  String.raw`://(?:[^\s/?#@]+|[^\s/?#@:[]*:(?!\d+(?:[/\s'"]|$))[^\n@]{0,200})@` +
    String.raw`|^\s*(?!mailto:)[\w.%+-]+:(?!//|\d+/)[^\s@]{0,200}(?<![/[(])@[\w[]`,
  "i",
);
const NAMED_VALUE = /(?<![^?&;#\s'"])([^\s=&?#;'"]{1,64})=[^&#\s'"]+|"([^"]{1,64})"\s*:\s*"[^"]+/g;
const RANDOM = /^(?:(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w.+=-]{24,}|[\da-f]{32,}|Bearer \S+)$/;

/** Whether a name means a password wherever it stands. */
export const meansPassword = (name) => PASSWORD.test(name);

/** Whether a name means a secret if it is sent to a site. A column `key` or `token` need not. */
export const meansSecret = (name) => PASSWORD.test(name) || TOKEN.test(name);

export const looksRandom = (text) => RANDOM.test(text.trim());

const unescaped = (text) =>
  text.replace(/%([2-7][\da-f])/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));

/** Give `{reason, text}` if a URL, or a request's body, holds credentials. */
export function credentialsIn(given) {
  // A URL may hold another, as where a login leads afterwards.
  for (const text of new Set([given, unescaped(given)])) {
    const [userInfo] = USER_INFO.exec(text) ?? [];
    if (userInfo) return { reason: "has a user or a password before an @", text: userInfo };
    for (const [whole, field, name = field] of text.matchAll(NAMED_VALUE)) {
      if (meansSecret(name)) return { reason: `gives a value for “${name}”`, text: whole };
    }
  }
  return null;
}
