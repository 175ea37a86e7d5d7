use agentbean_device::{GatewaySettings, full_path};

use crate::*;

fn load(
    folder: &Path,
    file: impl AsRef<[u8]>,
    environment: &[(&str, &str)],
) -> Result<GatewaySettings, String> {
    fs::write(folder.join(".env"), file).unwrap();
    let variable =
        |name| environment.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
    GatewaySettings::load(folder, variable).map_err(|error| error.to_string())
}

#[test]
fn the_environment_comes_before_the_file_and_that_before_the_defaults() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let defaults = load(folder, "AGENTBRIDGE_PORT=\n", &[]).unwrap();
    assert_eq!(defaults.address.to_string(), "127.0.0.1:17890");
    assert_eq!(defaults.project_root, full_path(folder).ok());

    fs::create_dir(folder.join("app")).unwrap();
    let file = "AGENTBRIDGE_HOST='broken\nAGENTBRIDGE_PORT=5\nAGENTBRIDGE_PROJECT_ROOT=./app\nAGENTBRIDGE_DB_PATH=data/a.db";
    let settings =
        load(folder, file, &[("AGENTBRIDGE_HOST", "::1"), ("AGENTBRIDGE_PORT", " ")]).unwrap();
    assert_eq!(settings.address.to_string(), "[::1]:5");
    assert_eq!(settings.project_root, full_path(&folder.join("app")).ok());
    assert_eq!(settings.database, Some(folder.join("data/a.db")));
}

#[test]
fn a_value_reads_the_same_however_it_is_saved_and_whatever_surrounds_it() {
    let folder = tempfile::tempdir().unwrap();
    let value = r"Jo's C:\new\app #1$";
    for file in [
        "KEY=\"VALUE\"",
        "\u{feff}KEY=\"VALUE\"\r\n",
        "A=1\rKEY=`VALUE`\r",
        "\n  export\tKEY = \"VALUE\"  # a comment\n",
        "KEY: \"VALUE\"",
        "KEY=earlier\nKEY=\"VALUE\"\n# KEY=no\nKEY_TOO=no\nMY_KEY=no",
        "what is this\nOTHER=it's\nOPEN=\"never closed\nKEY=\"VALUE\"",
        "KEY=\"VALUE\"\nPEM=\"first \nKEY=inside\nlast\"\n",
    ] {
        let file = file.replace("KEY", "AGENTBRIDGE_PROJECT_NAME").replace("VALUE", value);
        assert_eq!(load(folder.path(), &file, &[]).unwrap().project_name.unwrap(), value, "{file}");
    }
    let file = b"OTHER=caf\xe9\nagentbridge_project_name=C:\\new a#b$c # note\nAGENTBRIDGE_ADMIN_TOKEN='${kept}'";
    let settings = load(folder.path(), file, &[]).unwrap();
    assert_eq!(settings.project_name.as_deref(), Some(r"C:\new a#b$c"));
    assert_eq!(settings.admin_token.as_deref(), Some("${kept}"));
    assert!(!format!("{settings:?}").contains("kept"));
}

#[test]
fn each_mistake_names_its_cause_and_never_its_value() {
    let folder = tempfile::tempdir().unwrap();
    for (line, cause) in [
        (&b"AGENTBRIDGE_HOST=walrus.example"[..], "loopback only"),
        (b"AGENTBRIDGE_PORT=walrus", "0 to 65535"),
        (b"AGENTBRIDGE_PROJECT_ROOT=walrus", "not a folder"),
        (b"AGENTBRIDGE_ADMIN_TOKEN=\"walrus", "quote"),
        (b"AGENTBRIDGE_ADMIN_TOKEN walrus", "no `=`"),
        (b"AGENTBRIDGE_ADMIN_TOKEN=${walrus_from_elsewhere}", "none is expanded"),
        (b"AGENTBRIDGE_PROJECT_NAME=walrus\xe9", "UTF-8"),
        #[cfg(unix)]
        (br"AGENTBRIDGE_DB_PATH=C:\walrus\new.db", "Windows path"),
    ] {
        let complaint = load(folder.path(), [b"\n", line].concat(), &[]).unwrap_err();
        assert!(complaint.contains(cause) && complaint.contains("line 2"), "{complaint}");
        assert!(!complaint.contains("walrus"), "{complaint}");
    }
    let wide: Vec<_> =
        "\u{feff}AGENTBRIDGE_PORT=1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(load(folder.path(), wide, &[]).unwrap_err().contains("UTF-16"));
}
