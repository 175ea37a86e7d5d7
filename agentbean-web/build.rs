//! Finds or builds the UI's assets, and names their folder in `AGENTBEAN_WEB_ASSETS`.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

/// What `vite build` reads in `ui/`.
const SOURCES: &[&str] = &[
    "index.html",
    "package-lock.json",
    "package.json",
    "public",
    "src",
    "tsconfig.json",
    "vite.config.ts",
];

const REMEDY: &str = "Install Node.js 20.19 or later with npm, or pass --no-default-features to \
                      build AgentBean without its web UI.";

fn main() {
    match assets() {
        Ok(folder) => println!("cargo::rustc-env=AGENTBEAN_WEB_ASSETS={}", folder.display()),
        Err(error) => println!("cargo::error=cannot build the web UI: {error}"),
    }
}

fn assets() -> Result<PathBuf, Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let ready_made = root.join("dist");
    if ready_made.join("index.html").is_file() {
        println!("cargo::rerun-if-changed=dist");
        return Ok(ready_made);
    }

    let copy = PathBuf::from(env::var("OUT_DIR")?).join("ui");
    fs::create_dir_all(&copy)?;
    for name in SOURCES {
        println!("cargo::rerun-if-changed=ui/{name}");
        mirror(&root.join("ui").join(name), &copy.join(name))?;
    }

    // `npm ci` starts by deleting node_modules, so a broken install leaves no stamp.
    let stamp = copy.join("node_modules").join(".installed-lock.json");
    let lock = fs::read(copy.join("package-lock.json"))?;
    if !fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        npm(&copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(stamp, lock)?;
    }
    npm(&copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

/// Makes `to` a copy of `from`, without what an earlier copy left there.
fn mirror(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::write(to, fs::read(from)?);
    }
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        mirror(&from.join(&name), &to.join(&name))
    })
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), String> {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir(folder)
        .env("NODE_ENV", "production")
        // Cargo reads this script's standard output as instructions.
        .stdout(io::stderr())
        .status()
        .map_err(|error| format!("npm did not start ({error}). {REMEDY}"))?;
    if status.success() {
        return Ok(());
    }
    Err(format!(
        "`npm {}` failed; `cargo build -vv` shows its output. {REMEDY}",
        arguments.join(" ")
    ))
}
