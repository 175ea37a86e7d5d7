//! The settings of a gateway: the `AGENTBRIDGE_*` variables, from the environment or a `.env` file.

mod dotenv;

use std::{
    collections::HashMap,
    env,
    ffi::OsString,
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
};

use crate::{full_path, project_folder};

const HOST: &str = "AGENTBRIDGE_HOST";
const PORT: &str = "AGENTBRIDGE_PORT";
const ADMIN_TOKEN: &str = "AGENTBRIDGE_ADMIN_TOKEN";
const DB_PATH: &str = "AGENTBRIDGE_DB_PATH";
const PROJECT_ROOT: &str = "AGENTBRIDGE_PROJECT_ROOT";
const PROJECT_NAME: &str = "AGENTBRIDGE_PROJECT_NAME";

const DEFAULT_PORT: u16 = 17890;

/// Why a gateway's settings cannot be used. It never holds a value, which may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GatewayError {
    /// The `.env` file cannot be read.
    #[error("cannot use .env: {0}")]
    File(String),
    /// A variable's value cannot be used.
    #[error("{name}{} {problem}", line.map(|line| format!(" (line {line} of .env)")).unwrap_or_default())]
    Value {
        /// The variable.
        name: &'static str,
        /// Its line in `.env`, if it comes from there.
        line: Option<usize>,
        /// What is wrong, and how to mend it.
        problem: &'static str,
    },
}

/// Where a gateway listens, and what it shares.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GatewaySettings {
    /// `AGENTBRIDGE_HOST` and `AGENTBRIDGE_PORT`: a loopback address, by default 127.0.0.1:17890.
    pub address: SocketAddr,
    /// `AGENTBRIDGE_ADMIN_TOKEN`.
    pub admin_token: Option<String>,
    /// `AGENTBRIDGE_DB_PATH`.
    pub database: Option<PathBuf>,
    /// `AGENTBRIDGE_PROJECT_ROOT` as a full path, by default the starting folder unless that is
    /// [too wide](project_folder).
    pub project_root: Option<String>,
    /// `AGENTBRIDGE_PROJECT_NAME`.
    pub project_name: Option<String>,
}

impl GatewaySettings {
    /// Reads each variable from `environment`, such as [`env::var_os`], or else from the file `.env`
    /// in `folder`, where relative paths start. A blank value counts as none.
    pub fn load(
        folder: &Path,
        environment: impl Fn(&'static str) -> Option<OsString>,
    ) -> Result<Self, GatewayError> {
        let (mut values, mut unset) = (HashMap::new(), Vec::new());
        for name in [HOST, PORT, ADMIN_TOKEN, DB_PATH, PROJECT_ROOT, PROJECT_NAME] {
            let text = environment(name).unwrap_or_default().into_string().map_err(|_| {
                GatewayError::Value { name, line: None, problem: "is not Unicode; set it again" }
            })?;
            match text.trim() {
                "" => unset.push(name),
                text => drop(values.insert(name, Value { name, line: None, text: text.into() })),
            }
        }
        let saved = dotenv::read(&folder.join(".env"), &unset)?;
        values.extend(saved.into_iter().map(|value| (value.name, value)));
        let get = |name| values.get(name).filter(|value| !value.text.is_empty());

        let host = get(HOST).map_or(Ok(Ipv4Addr::LOCALHOST.into()), Value::loopback)?;
        let port = get(PORT).map_or(Ok(DEFAULT_PORT), Value::port)?;
        let root = get(PROJECT_ROOT).map(|root| root.folder(folder)).transpose()?;
        Ok(Self {
            address: (host, port).into(),
            admin_token: get(ADMIN_TOKEN).map(|token| token.text.clone()),
            database: get(DB_PATH).map(|database| database.path(folder)).transpose()?,
            project_root: root.or_else(|| project_folder(folder)),
            project_name: get(PROJECT_NAME).map(|name| name.text.clone()),
        })
    }
}

impl fmt::Debug for GatewaySettings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("GatewaySettings")
            .field("address", &self.address)
            .field("project_root", &self.project_root)
            .finish_non_exhaustive()
    }
}

/// A variable's value, and where it was found.
struct Value {
    name: &'static str,
    line: Option<usize>,
    text: String,
}

impl Value {
    fn refuse(&self, problem: &'static str) -> GatewayError {
        GatewayError::Value { name: self.name, line: self.line, problem }
    }

    fn loopback(&self) -> Result<IpAddr, GatewayError> {
        match &*self.text.to_ascii_lowercase() {
            "127.0.0.1" | "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
            "::1" | "[::1]" => Ok(Ipv6Addr::LOCALHOST.into()),
            _ => Err(self.refuse(
                "must be 127.0.0.1, localhost or ::1: the gateway listens on loopback only, since \
                 its secrets and your files would otherwise cross the network unencrypted",
            )),
        }
    }

    fn port(&self) -> Result<u16, GatewayError> {
        self.text.parse().map_err(|_| self.refuse("must be a number from 0 to 65535"))
    }

    fn path(&self, start: &Path) -> Result<PathBuf, GatewayError> {
        let path = Path::new(&self.text);
        let has_drive = matches!(self.text.as_bytes(), [_, b':', b'\\' | b'/', ..]);
        if !cfg!(windows) && (has_drive || self.text.contains('\\')) {
            return Err(self.refuse("is a Windows path; write one for this system, with `/`"));
        }
        Ok(match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => start.join(path),
        })
    }

    fn folder(&self, start: &Path) -> Result<String, GatewayError> {
        let folder = full_path(&self.path(start)?).ok().filter(|path| Path::new(path).is_dir());
        folder
            .ok_or_else(|| self.refuse("is not a folder that exists; correct it, or leave it out"))
    }
}
