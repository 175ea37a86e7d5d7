//! Measures screening on real source trees: what it refuses, what it misses, and how fast it is.
//!
//! Usage: `screen_tree [--held-out] FOLDER...`
//!
//! Each folder is taken as a project's root. Refusals are listed as `PATH:LINE`, never with their
//! text. `--held-out` also plants the credentials that the rules must not be tuned on.

#[path = "../tests/permissions/screening/held_out.rs"]
mod held_out;
#[path = "../tests/permissions/screening/made_up.rs"]
mod made_up;
#[path = "../tests/permissions/screening/planted.rs"]
mod planted;

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use agentbean_permissions::screening::{Protection, find_credential, protected_name};
use made_up::MadeUp;

const MAX_FILE_BYTES: u64 = 1024 * 1024;
const PLANTS_PER_TEMPLATE: usize = 200;

#[derive(Default)]
struct Tally {
    generated: usize,
    refused_by_name: usize,
    refused_by_content: usize,
    readable: Vec<PathBuf>,
    bytes: usize,
    time: Duration,
}

fn main() -> io::Result<()> {
    let (flags, folders): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--held-out");
    if folders.is_empty() {
        return Err(io::Error::other("usage: screen_tree [--held-out] FOLDER..."));
    }
    let started = Instant::now();
    find_credential("", "");
    let set_up = started.elapsed();

    let mut tally = Tally::default();
    for folder in &folders {
        tally.walk(Path::new(folder), &[], None)?;
    }
    let files = tally.readable.len() + tally.refused_by_name + tally.refused_by_content;
    println!("\n{files} text files, besides {} in dependency and build folders", tally.generated);
    println!("refused by name: {}", share(tally.refused_by_name, files));
    println!("refused by content: {}", share(tally.refused_by_content, files));
    let speed = tally.bytes as f64 / tally.time.as_secs_f64() / 1e9;
    println!("{} MB at {speed:.2} GB/s, after {set_up:.1?} of set-up\n", tally.bytes / 1_000_000);

    if tally.readable.is_empty() {
        return Ok(());
    }
    let held_out = [
        ("held out: other services", held_out::OTHER_SERVICES),
        ("held out: other spellings", held_out::OTHER_SPELLINGS),
        ("held out: other passwords", held_out::OTHER_PASSWORDS),
    ];
    for (group, templates) in
        planted::GROUPS.into_iter().chain(held_out.into_iter().filter(|_| !flags.is_empty()))
    {
        let mut missed = 0;
        for (name, template) in templates {
            let misses = count_misses(name, template, &tally.readable)?;
            if misses > 0 {
                println!("  missed {misses} of {PLANTS_PER_TEMPLATE}: {template:?}");
            }
            missed += misses;
        }
        println!(
            "{group}, {} forms: missed {}",
            templates.len(),
            share(missed, templates.len() * PLANTS_PER_TEMPLATE)
        );
    }
    Ok(())
}

impl Tally {
    /// Goes into protected folders too, to count the files that they hide.
    fn walk(
        &mut self,
        folder: &Path,
        parents: &[&str],
        above: Option<Protection>,
    ) -> io::Result<()> {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, name, metadata) = (entry.path(), entry.file_name(), entry.metadata()?);
            let name = name.to_string_lossy();
            let mut has_sibling = |sibling: &str| folder.join(sibling).exists();
            let protection = above
                .or_else(|| protected_name(parents, &name, metadata.is_dir(), &mut has_sibling));
            if metadata.is_dir() {
                self.walk(&path, &[parents, &[&name]].concat(), protection)?;
            } else if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES {
                match String::from_utf8(fs::read(&path)?) {
                    Ok(text) if !text.contains('\0') => self.screen(path, &name, &text, protection),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn screen(&mut self, path: PathBuf, name: &str, text: &str, protection: Option<Protection>) {
        match protection {
            Some(protection) if protection.is_secret() => {
                println!("name\t{}\t{protection}", path.display());
                self.refused_by_name += 1;
            }
            Some(_) => self.generated += 1,
            None => {
                let started = Instant::now();
                let Some(finding) = find_credential(name, text) else {
                    self.time += started.elapsed();
                    self.bytes += text.len();
                    return self.readable.push(path);
                };
                println!("content\t{}:{}\t{}", path.display(), finding.line, finding.kind);
                self.refused_by_content += 1;
            }
        }
    }
}

/// Plants a fresh credential between two lines of a readable file, screened under the name `name`.
fn count_misses(name: &str, template: &str, hosts: &[PathBuf]) -> io::Result<usize> {
    let mut made_up = MadeUp(template.bytes().map(u64::from).sum());
    let (mut planted, mut misses) = (0, 0);
    // A host that is refused under its new name would hide a miss, so it is passed over.
    for _ in 0..PLANTS_PER_TEMPLATE * 10 {
        let host = fs::read_to_string(&hosts[made_up.below(hosts.len())])?;
        if find_credential(name, &host).is_some() {
            continue;
        }
        let credential = made_up.fill(template);
        let mut lines: Vec<&str> = host.lines().collect();
        lines.insert(made_up.below(lines.len() + 1), &credential);
        misses += usize::from(find_credential(name, &lines.join("\n")).is_none());
        planted += 1;
        if planted == PLANTS_PER_TEMPLATE {
            return Ok(misses);
        }
    }
    Err(io::Error::other("too few files to plant credentials in; name more folders"))
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.3}%)", part as f64 * 100.0 / whole.max(1) as f64)
}
