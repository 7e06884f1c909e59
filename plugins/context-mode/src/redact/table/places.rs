//! Text that shows where a secret stands.

#[derive(Clone, Copy)]
pub enum Place {
    /// The `://` of a URL that may have a password before its host.
    UserInfo,
    /// The end of `user:password@` in a Go data source name.
    BeforeAddress,
    /// The start of `user/password@` in an Oracle JDBC URL.
    OracleLogin,
    /// A URL whose remaining path is the credential.
    Webhook,
    Authorization,
    Cookies,
    /// SQL that is followed by a quoted password.
    Sql,
    /// A call whose last quoted argument is a password.
    LoginCall,
    /// A command that reads a password from what `echo` pipes to it.
    Piped,
    /// The port in a line of `.pgpass`.
    Pgpass,
    /// The heading of a column in CSV or in a printed table.
    Column,
    Pem,
    Putty,
    WebKey,
    /// A parameter that is a credential in a URL, and ordinary elsewhere.
    Query,
    KubernetesSecret,
    /// A number after it is a phone number, however it is grouped.
    PhoneLabel,
    Jwt,
    Telegram,
    AzureSecret,
    Terraform,
}

pub struct Marker {
    pub word: &'static str,
    pub place: Place,
}

macro_rules! places {
    ($($place:ident: $($word:literal)+;)+) => {
        &[$($(Marker { word: $word, place: Place::$place },)+)+]
    };
}

pub const PLACES: &[Marker] = places! {
    UserInfo: "://" ":\\/\\/";
    BeforeAddress: "@tcp(" "@unix(";
    OracleLogin: "oracle:thin:" "oracle:oci:";
    Webhook: "hooks.slack.com/services/" "hooks.slack.com/workflows/" "hooks.slack.com/triggers/"
        "discord.com/api/webhooks/" "discordapp.com/api/webhooks/" "/bot/v2/hook/" "/webhookb2/"
        "hooks.zapier.com/hooks/catch/" "hc-ping.com/" "ifttt.com/use/" "/with/key/";
    Authorization: "authorization";
    Cookies: "cookie";
    Sql: "identified ";
    LoginCall: "auth=(" "BasicAuth(" "DigestAuth(" ".login(" ".auth(" ".authenticate(" "simple_bind_s(" "NetworkCredential(" "PasswordCredentials("
        "basic_auth(" "PlainCredentials(" "getConnection(" "mysqli_connect(" "new PDO(";
    Piped: "--password-stdin" "--with-token" "--passphrase-fd" "sudo -S" "chpasswd" "passwd --stdin"
        "docker secret create" "secret put" "secret set";
    Pgpass: ":5432:" ":5433:" ":6432:" ":*:";
    Column: "password" "secret" "token" "api_key";
    Pem: "BEGIN ";
    Putty: "Private-Lines:";
    KubernetesSecret: "kind: Secret";
    WebKey: "\"kty\"";
    Query: "?code=" "&code=" "?sid=" "&sid=" "?ticket=" "&ticket=" "?session=" "&session=";
    PhoneLabel: "phone" "telephone" "mobile" "tel" "cell" "fax" "whatsapp" "电话" "手机" "電話" "携帯" "手機";
    Jwt: "eyJ";
    Telegram: ":AA";
    AzureSecret: "7Q~" "8Q~";
    Terraform: ".atlasv1.";
};
