//! Credentials that screening must find, as a file's name and a template for `MadeUp::fill`.

/// Formats that are found with no name beside them.
pub const PROVIDER_TOKENS: &[(&str, &str)] = &[
    ("a.md", "abs_<h64>"),
    ("a.rs", "let id = \"AKIA<c16>\";"),
    ("a.txt", "ASIA<c16>"),
    ("a.py", "connect('ghp_<a36>')"),
    ("a.sh", "git clone https://ghs_<a36>@github.com/a/b"),
    ("a.md", "github_pat_<a22>_<a59>"),
    ("a.yml", "- glpat-<u20>"),
    ("a.js", "new WebClient(`xoxb-<d12>-<d13>-<a24>`)"),
    ("a.js", "post('https://hooks.slack.com/services/T<c10>/B<c10>/<a24>')"),
    ("a.js", "post('https://discord.com/api/webhooks/<d18>/<u68>')"),
    ("a.rb", "Stripe.use 'sk_live_<a24>'"),
    ("a.html", "<script src=\"/maps?v=3&k=AIza<u35>\">"),
    ("a.txt", "GOCSPX-<u28>"),
    ("a.log", "sent ya29.<u120>"),
    ("a.go", "// sk-<a48>"),
    ("a.ts", "new OpenAI('sk-proj-<u156>')"),
    ("a.json", "[\"first\\nsk-ant-api03-<u93>AA\"]"),
    ("a.txt", "npm_<a36>"),
    ("a.txt", "pypi-AgE<u150>"),
    ("a.ipynb", "\"login(\\\"hf_<a34>\\\")\""),
    ("a.txt", "SG.<u22>.<u43>"),
    ("a.txt", "shpat_<h32>"),
    ("a.txt", "dop_v1_<h64>"),
    ("a.txt", "hvs.<u90>"),
    ("a.sh", "curl https://api.telegram.org/bot<d10>:AA<u33>/getMe"),
    ("a.txt", "eyJ<a33>.eyJ<u80>.<u43>"),
];

/// Private keys, in the forms that files and strings give them.
pub const PRIVATE_KEYS: &[(&str, &str)] = &[
    ("a.txt", "-----BEGIN PRIVATE KEY-----\n<b64>\n<b64>\n-----END PRIVATE KEY-----"),
    ("a.yml", "tls: |\n    -----BEGIN OPENSSH PRIVATE KEY-----\n    <b70>\n"),
    ("a.json", "{\"k\": \"-----BEGIN EC PRIVATE KEY-----\\n<b64>\\n\"}"),
    ("a.java", "\"-----BEGIN RSA PRIVATE KEY-----\\n\" +\n    \"<b64>\\n\" +"),
    (
        "a.txt",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,<h32>\n\n<b64>",
    ),
    ("a.asc", "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n<b64>"),
    ("a.txt", "Private-Lines: 1\n<b48>"),
    ("a.txt", "AGE-SECRET-KEY-1<c58>"),
    ("a.yml", "  tls: LS0tLS1CRUdJTiBQUklW<b200>"),
    ("a.json", "{\"kty\": \"EC\", \"d\": \"<u43>\"}"),
];

/// URLs, connection strings and headers.
pub const ADDRESSES: &[(&str, &str)] = &[
    ("a.py", "engine = create_engine('postgresql://app:<a16>@db.internal/app')"),
    ("a.yml", "url: redis://:<W2><d2>@cache:6379"),
    ("a.js", "connect(\"mongodb+srv://app:<w2>@cluster0.mongodb.net\")"),
    ("a.go", "sql.Open(\"mysql\", \"app:<a14>@tcp(db:3306)/app\")"),
    ("a.cs", "var db = \"Server=db;User Id=sa;Password=<W1><d4>!;\";"),
    ("a.json", "\"AccountName=files;AccountKey=<b86>==;EndpointSuffix=core.windows.net\""),
    ("a.java", "String url = \"jdbc:mysql://db/app?user=app&password=<a20>&ssl=true\";"),
    ("a.md", "https://files.blob.core.windows.net/a?sv=2024-05-04&sig=<a43>%3D"),
    ("a.sh", "curl -u deploy:<a16> https://ci.internal"),
    ("a.sh", "curl -H 'Authorization: Bearer <a32>' https://api.internal"),
    ("a.http", "Authorization: Basic <b27>="),
    ("a.py", "headers = {\"Authorization\": \"Token <h40>\"}"),
];

/// Generated values under telling names.
pub const ASSIGNMENTS: &[(&str, &str)] = &[
    ("a.json", "{\"token\":\"<h64>\"}"),
    ("a.json", "{\"clientId\": \"a\", \"clientSecret\": \"<h64>\"}"),
    ("a.json", "\"{\\\"api_key\\\": \\\"<a32>\\\"}\""),
    ("a.json", "{\"auths\": {\"ghcr.io\": {\"auth\": \"<b40>\"}}}"),
    ("a.ini", "aws_secret_access_key = <b40>"),
    ("a.toml", "api-key = '<l32>'"),
    ("a.yml", "  client_secret: <u40>"),
    ("a.yml", "  token: >-\n    <a40>"),
    ("a.yml", "  - name: API_TOKEN\n    value: \"<h40>\""),
    ("a.yml", "  - JWT_SECRET=<b43>="),
    ("a.xml", "<apiKey><a32></apiKey>"),
    ("a.config", "<add key=\"ClientSecret\" value=\"<a32>\" />"),
    ("a.sh", "export PAYMENTS_KEY=<h32>"),
    ("a.sh", "TOKEN=${TOKEN:-<a32>}"),
    ("a.sh", "deploy --token <a32> --yes"),
    ("Dockerfile", "ENV API_KEY <a32>"),
    ("a.rs", "const API_KEY: &'static str = \"<a32>\";"),
    ("a.rs", "    secret: String::from(\"<a24>\"),"),
    ("a.go", "authToken := \"<a32>\""),
    ("a.c", "static const char api_key[] = \"<a32>\";"),
    ("a.h", "#define API_TOKEN \"<a32>\""),
    ("a.py", "SECRET_KEY = '<p50>'"),
    ("a.py", "key = os.getenv(\"API_KEY\", \"<a32>\")"),
    ("test_a.py", "password = \"<a20>\""),
    ("a.ts", "const accessToken =\n  \"<a64>\";"),
    ("a.js", "const key = process.env.API_KEY || '<a32>';"),
    ("a.php", "'secret' => '<a32>',"),
    ("a.cs", "public string ApiKey { get; set; } = \"<a32>\";"),
    ("a.plist", "<key>APISecret</key>\n<string><a32></string>"),
    ("a.py", "wandb.login(key=\"<h40>\")"),
    ("a.java", "client.setApiKey(\"<a32>\");"),
];

/// Passwords that people choose.
pub const PASSWORDS: &[(&str, &str)] = &[
    ("a.yml", "  POSTGRES_PASSWORD: <w1><d2>"),
    ("a.yml", "  password: <w1>-<w1>-<w1>"),
    ("a.ini", "password = <W1><d4>!"),
    ("a.toml", "db_pass = \"<w2>\""),
    ("a.json", "{\"dbPassword\": \"<W2>!\"}"),
    ("a.properties", "jwt.secret=<W2><d3>"),
    ("a.xml", "<Password><W1>#<d2></Password>"),
    ("a.conf", "requirepass <w2><d2>"),
    ("a.sh", "PGPASSWORD=<W1><d4> psql"),
    ("a.sql", "CREATE USER app WITH PASSWORD '<W2><d2>';"),
    ("a.sql", "CREATE USER app IDENTIFIED BY '<W2><d2>';"),
    ("a.toml", "passphrase = \"<W3>\""),
    ("a.sh", "sshpass -p '<W2><d2>' ssh deploy@host"),
    ("a.ps1", "$Password = ConvertTo-SecureString \"<W2><d2>!\" -AsPlainText"),
    ("a.md", "The staging password is `<W2><d2>!`."),
    ("a.md", "数据库密码：<W1><d4>，请勿外传"),
    ("a.py", "DB_PASSWORD = \"<W1><d4>!\""),
    ("a.php", "define('DB_PASSWORD', '<w2><d2>');"),
];

/// Every group above.
pub const GROUPS: [(&str, &[(&str, &str)]); 5] = [
    ("provider tokens", PROVIDER_TOKENS),
    ("private keys", PRIVATE_KEYS),
    ("URLs and headers", ADDRESSES),
    ("assignments", ASSIGNMENTS),
    ("chosen passwords", PASSWORDS),
];
