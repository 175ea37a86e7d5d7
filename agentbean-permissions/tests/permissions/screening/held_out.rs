//! Credentials that only the measurement uses. No rule has been tuned on them. Whoever changes a
//! rule because of one moves them all to `planted.rs` or drops them, and writes a fresh list first.

/// Keys of services for which screening has no format, as their users write them.
pub const OTHER_SERVICES: &[(&str, &str)] = &[
    ("deploy.sh", "export NETLIFY_AUTH_TOKEN=nfp_<a36>"),
    ("deploy.sh", "vercel deploy --prod --token=<a24>"),
    ("deploy.sh", "export NEW_RELIC_LICENSE_KEY=<h36>NRAL"),
    ("deploy.sh", "export AZURE_DEVOPS_EXT_PAT=<l52>"),
    ("app.py", "pc = Pinecone(api_key=\"pcsk_<a6>_<a62>\")"),
    ("app.py", "gmaps = OpenCageGeocode('<h32>')"),
    ("app.py", "os.environ[\"TAVILY_API_KEY\"] = \"tvly-<a32>\""),
    ("app.py", "bot.run('<a26>.<a6>.<u38>')"),
    ("app.js", "const resend = new Resend('re_<a8>_<a24>');"),
    ("app.js", "mailgun.client({ username: 'api', key: 'key-<h32>' });"),
    ("app.js", "fetch(`https://newsapi.org/v2/everything?q=rust&apiKey=<h32>`)"),
    ("app.js", "  headers: { 'xi-api-key': 'sk_<h48>' },"),
    ("app.yml", "  sonar.token: squ_<h40>"),
    ("app.yml", "  mailchimp_api_key: <h32>-us14"),
    ("app.json", "  \"airtableToken\": \"pat<a14>.<h64>\","),
    ("app.toml", "token = \"cio<a32>\""),
];

/// Languages, tools and spellings.
pub const OTHER_SPELLINGS: &[(&str, &str)] = &[
    ("app.scala", "val apiSecret: String = \"<a40>\""),
    ("app.dart", "static const String _apiKey = '<a32>';"),
    ("app.pl", "my $db_password = '<W2><d2>';"),
    ("app.erl", "{api_key, \"<a32>\"},"),
    ("app.hs", "apiToken = pack \"<a32>\""),
    ("app.vb", "Dim password As String = \"<W2><d2>!\""),
    ("app.cpp", "const std::string kAuthToken{\"<a32>\"};"),
    ("app.go", "req.Header.Set(\"X-Auth-Token\", \"<h32>\")"),
    ("app.go", "req.SetBasicAuth(\"deploy\", \"<a20>\")"),
    ("app.java", "props.put(\"mail.smtp.password\", \"<W2><d2>\");"),
    ("app.py", "server.login('bot@corp.internal', '<a16>')"),
    ("app.rb", "  access_token: \"<a40>\","),
    ("app.js", "jwt.sign(payload, '<a32>')"),
    ("app.tsx", "<Map accessToken=\"<a60>\" />"),
    ("app.gradle", "        storePassword '<W2><d2>'"),
    ("app.tf", "variable \"db_password\" {\n  default = \"<a20>\"\n}"),
    ("app.nix", "  initialPassword = \"<W2><d2>\";"),
    ("app.ps1", "$env:API_TOKEN = '<a32>'"),
    ("Makefile", "DEPLOY_TOKEN ?= <a32>"),
    ("app.sh", "mysql -u root -p<W2><d2> app"),
    ("app.sh", "kubectl create secret generic db --from-literal=password=<a16>"),
    ("app.csv", "user,password\nada,<p14>"),
    ("app.md", "- **API key:** `<a32>`"),
    ("app.log", "Cookie: sessionid=<l32>"),
];

/// Passwords that people choose, in configuration files.
pub const OTHER_PASSWORDS: &[(&str, &str)] = &[
    ("app.yml", "  adminPassword: '<W1><W1><d1>?'"),
    ("app.yml", "  RABBITMQ_DEFAULT_PASS: <w1>_<w1>"),
    ("app.yml", "  password: <W1>"),
    ("app.yml", "  ansible_become_pass: <d4><w1>"),
    ("app.ini", "Password=<W1>$<d3>"),
    ("app.ini", "ftp_passwd : <w1>-<d4>"),
    ("app.json", "  \"password\": \"<W1>(<d2>)\","),
    ("app.json", "  \"wifiPassword\": \"<w1>4<w1>\","),
    ("app.toml", "keystore-password = \"<W1>.<W1>\""),
    ("app.properties", "jdbc.password = <W1>*<d2>"),
    ("app.conf", "  psk=\"<w2><d2>\""),
    ("app.xml", "<user username=\"ops\" password=\"<w1><d4>\" roles=\"manager\"/>"),
];
