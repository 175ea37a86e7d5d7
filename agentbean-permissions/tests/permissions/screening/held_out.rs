//! Credentials that only the measurement uses. No rule has been tuned on them. Whoever changes a
//! rule because of one moves them all to `planted.rs` or drops them, and writes a fresh list first.

/// Keys of services for which screening has no format, as their users write them.
pub const OTHER_SERVICES: &[(&str, &str)] = &[
    ("deploy.sh", "export PULUMI_ACCESS_TOKEN=pul-<h40>"),
    ("deploy.sh", "ngrok config add-authtoken <a27>_<a21>"),
    ("deploy.sh", "snyk auth <h8>-<h4>-<h4>-<h4>-<h12>"),
    ("deploy.sh", "export HCLOUD_TOKEN='<a64>'"),
    ("app.py", "dg = DeepgramClient(\"<h40>\")"),
    ("app.py", "dbx = dropbox.Dropbox('sl.<u130>')"),
    ("app.py", "params = {\"engine\": \"google\", \"api_key\": \"<h64>\"}"),
    ("app.py", "FRED = '<h32>'"),
    ("app.js", "const client = contentful.createClient({ space: '<l12>', accessToken: '<u43>' });"),
    ("app.js", "new postmark.ServerClient('<h8>-<h4>-<h4>-<h4>-<h12>');"),
    ("app.js", "const rpc = 'https://eth-mainnet.g.alchemy.com/v2/<u32>';"),
    ("app.js", "cloudinary.config({ cloud_name: 'a', api_secret: '<u27>' });"),
    ("app.yml", "  rollbar_access_token: <h32>"),
    ("app.yml", "  X-Honeycomb-Team: <a22>"),
    ("app.json", "  \"plaidSecret\": \"<h30>\","),
    ("app.toml", "influx_token = \"<u86>==\""),
];

/// Languages, tools and spellings.
pub const OTHER_SPELLINGS: &[(&str, &str)] = &[
    ("app.zig", "const api_key: []const u8 = \"<a32>\";"),
    ("app.ml", "let client_secret = \"<a40>\" in"),
    ("app.jl", "ENV[\"API_TOKEN\"] = \"<a32>\""),
    ("app.el", "(setq gptel-api-key \"<a40>\")"),
    ("app.vim", "let g:service_token = '<a32>'"),
    ("app.cs", "new NetworkCredential(\"mailer\", \"<W2><d2>!\");"),
    ("app.kt", ".addHeader(\"x-api-key\", \"<a40>\")"),
    ("app.swift", "request.setValue(\"<a32>\", forHTTPHeaderField: \"X-API-Key\")"),
    ("app.php", "$db = new PDO($dsn, 'shop', '<W2><d2>');"),
    ("app.py", "user, password = 'ops', '<W2><d2>'"),
    ("app.py", "cipher = Fernet(b'<u43>=')"),
    ("app.go", "var jwtKey = []byte(\"<a32>\")"),
    ("app.rs", "let client = Client::builder().bearer_auth(\"<a40>\");"),
    ("app.ino", "const char* password = \"<w2><d2>\";"),
    ("app.html", "<input type=\"hidden\" name=\"access_key\" value=\"<h32>\">"),
    ("app.gradle", "buildConfigField \"String\", \"API_KEY\", \"\\\"<a32>\\\"\""),
    ("app.cmake", "set(UPLOAD_TOKEN <a32>)"),
    ("app.fish", "set -gx DEPLOY_TOKEN <a32>"),
    ("Dockerfile", "RUN echo 'root:<W2><d2>' | chpasswd"),
    ("app.sh", "docker run -e MINIO_ROOT_PASSWORD=<a16> minio"),
    ("app.sh", "openssl pkcs12 -export -passout pass:<W2><d2>"),
    ("app.sql", "INSERT INTO settings VALUES ('smtp_password', '<W2><d2>');"),
    ("app.md", "| API token | <a32> |"),
    ("app.log", "DEBUG login ok user=ada token=<h40> took=3ms"),
];

/// Passwords that people choose, in configuration files.
pub const OTHER_PASSWORDS: &[(&str, &str)] = &[
    ("app.yml", "  GF_SECURITY_ADMIN_PASSWORD: <w1><W1><d1>"),
    ("app.yml", "  password: \"<W1>/<d4>\""),
    ("app.yml", "  bind_password: <w1>!<w1>"),
    ("app.yml", "  pin: <d6>"),
    ("app.ini", "proxy_password = <W1>+<d2>"),
    ("app.ini", "passwd=<w1>"),
    ("app.json", "  \"pass\": \"<W1><d4>\","),
    ("app.json", "  \"password\": \"<W1> <d4>!\","),
    ("app.toml", "smtp.password = '<w1>~<d3>'"),
    ("app.properties", "server.ssl.key-store-password=<W1>@<W1>"),
    ("app.conf", "auth_pass <w1><d2>;"),
    ("app.xml", "<property name=\"hibernate.connection.password\"><W1>_<d2></property>"),
];
