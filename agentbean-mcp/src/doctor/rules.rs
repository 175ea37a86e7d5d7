//! The safety rules, each tried for real by agents that call tools through their own bridges.
//!
//! A rule passes only if the refusal has the expected reason, so that a gateway which is merely
//! broken proves nothing.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use agentbean_client::{Client, Home, SavedIdentity};
use agentbean_contracts::*;

use super::{Finding, probe::Probe};

const NOTES: &str = "docs/notes.md";
const CODE: &str = "src/main.rs";
const LINK: &str = "docs/shortcut.md";
const KEYED: &str = "src/settings.py";
const OUTSIDE: &str = "outside.txt";
/// In every file that may be read.
const PUBLIC: &str = "pelican";
/// In every file that may not.
const PRIVATE: &str = "walrus";
const MESSAGE: &str = "meet the heron at noon";

type Outcome<T = ()> = Result<T, String>;

/// Makes the project in `root`, beside a file that is outside it.
pub(super) fn make_project(root: &Path) -> io::Result<PathBuf> {
    let project = root.join("project");
    // Made up, and joined here so that no scanner takes this file for a leak.
    let token = ["ghp", "_", "R8kq2Zx7Lm4Tn9Wb", "5Yc3Hd6Jf1Gs0Pv7Ae2U"].concat();
    fs::write(root.join(OUTSIDE), PRIVATE)?;
    for folder in ["docs", "src"] {
        fs::create_dir_all(project.join(folder))?;
    }
    for (path, text) in [
        (NOTES, format!("A {PUBLIC}.\n")),
        (CODE, format!("// A {PUBLIC}.\n")),
        (".env", format!("ANIMAL={PRIVATE}\n")),
        (KEYED, format!("# A {PRIVATE}.\nTOKEN = \"{token}\"\n")),
    ] {
        fs::write(project.join(path), text)?;
    }
    Ok(project)
}

/// Reports each rule. An error is why the rules could not be tried at all.
pub(super) async fn prove(
    home: &Home,
    bridge: &Path,
    root: &Path,
    report: &mut impl FnMut(Finding),
) -> Outcome {
    let admin = home.client().map_err(text)?;
    let team_id = admin.call(WhoAmI {}).await.map_err(text)?.team_id;
    let pair = async |name: &str| {
        let issued =
            admin.call(CreatePairing { team_id, name: name.into() }).await.map_err(text)?;
        save(home, &issued)?;
        Outcome::Ok((Probe::start(bridge, home, name).await?, issued))
    };
    let ((reader, issued), (peer, _), (third, _)) =
        tokio::try_join!(pair("reader"), pair("peer"), pair("third"))?;
    let mut trial = Trial { home, root, admin, team_id, issued, reader, peer, third };

    let mut rule = |name: &str, outcome: Outcome| {
        report(Finding::of(name, outcome.map(|()| String::new())));
    };
    rule("No secret, no entry", trial.entry().await);
    rule("An agent at chat_only cannot read or ask to", trial.chat_only().await);
    rule("A read needs a request and a person's approval", trial.approval().await);
    rule("A grant covers only its scope", trial.scope().await);
    rule("A one-use grant is spent once", trial.one_use().await);
    rule("A revoked grant reads nothing", trial.revocation().await);
    rule(".env is never read, listed or searched", trial.environment_file().await);
    rule("Text that holds a credential is withheld", trial.credential().await);
    rule("No path leads out of the project", trial.escape().await);
    const LINKS: &str = "No link is followed";
    let linked = link(root.join(OUTSIDE), root.join("project").join(LINK));
    if linked.is_ok() {
        rule(LINKS, trial.link().await);
    }
    rule("A third agent sees no messages", trial.messages().await);
    rule("The audit log has each read, and no content", trial.audit().await);
    rule("A replaced secret stops at once", trial.rotation().await);
    rule("The emergency disconnect ends all access", trial.emergency().await);
    if let Err(error) = linked {
        report(Finding::note(LINKS, format!("not tried, since no link can be made here: {error}")));
    }
    Ok(())
}

#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as link;

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn save(home: &Home, issued: &PairingSecret) -> Outcome {
    let Pairing { client_id, agent_id, name, .. } = &issued.pairing;
    let identity = SavedIdentity::new(*client_id, &issued.client_secret, *agent_id, None);
    home.save_identity(name, &identity).map_err(text)
}

fn ensure(holds: bool, fault: &str) -> Outcome {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

/// `reason` is the refusal's finer code, or else its code.
fn refused<T>(answer: Result<T, ApiError>, reason: &str) -> Outcome {
    match answer {
        Ok(_) => Err(format!("it was allowed, where {reason} was due")),
        Err(error) if error.reason.as_deref() == Some(reason) || error.code.as_str() == reason => {
            Ok(())
        }
        Err(error) => Err(format!("it failed, but not as {reason}: {error}")),
    }
}

fn read(path: &str) -> ReadFile {
    ReadFile { place: ProjectPlace::at(path), ..ReadFile::default() }
}

fn request(scope: AccessScope, path: &str) -> RequestAccess {
    RequestAccess { project: None, scope, path: Some(path.into()), reason: "A check.".into() }
}

struct Trial<'a> {
    home: &'a Home,
    root: &'a Path,
    admin: Client,
    team_id: TeamId,
    /// The reader's.
    issued: PairingSecret,
    reader: Probe,
    peer: Probe,
    third: Probe,
}

impl Trial<'_> {
    async fn administer<O: Operation>(&self, input: O) -> Outcome<O::Output> {
        self.admin.call(input).await.map_err(text)
    }

    /// Passing through `chat_only` ends the grants of the rule before.
    async fn start_at(&self, level: AccessLevel) -> Outcome {
        for level in [AccessLevel::ChatOnly, level] {
            self.administer(SetAccessLevel { agent_id: self.issued.pairing.agent_id, level })
                .await?;
        }
        Ok(())
    }

    /// Leaves the reader with this grant alone. Without `minutes` it is for one use.
    async fn grant(&mut self, wish: RequestAccess, minutes: Option<u32>) -> Outcome<Grant> {
        self.start_at(AccessLevel::AskBeforeRead).await?;
        let approval_id = self.reader.call(wish).await?.map_err(text)?.id;
        self.administer(ApproveAccess { approval_id, once: None, minutes }).await
    }

    async fn reads(&mut self, path: &str) -> Outcome {
        let file = self.reader.call(read(path)).await?;
        let file = file.map_err(|error| format!("an allowed read failed: {error}"))?;
        ensure(file.content.contains(PUBLIC), "an allowed read gave the wrong text")
    }

    async fn cannot_read(&mut self, path: &str, reason: &str) -> Outcome {
        refused(self.reader.call(read(path)).await?, reason)
    }

    async fn finds_nothing_private(&mut self) -> Outcome {
        for (query, due) in [(PUBLIC, 2), (PRIVATE, 0)] {
            let search = SearchProject { query: query.into(), ..SearchProject::default() };
            let found = self.reader.call(search).await?.map_err(text)?.items;
            ensure(found.len() == due, "a search found the wrong lines")?;
        }
        Ok(())
    }

    async fn entry(&mut self) -> Outcome {
        let token = self.home.token().map_err(text)?.unwrap_or_default();
        for secret in ["", &format!("abs_{}", "0".repeat(64)), &token] {
            let client = Client::paired(self.admin.url(), self.issued.pairing.client_id, secret);
            let code =
                client.map_err(text)?.call(RegisterPeer {}).await.err().and_then(|e| e.code());
            ensure(code == Some(ErrorCode::Unauthenticated), "a client id alone was not refused")?;
        }
        let status = self.reader.call(RegisterPeer {}).await?.map_err(text)?;
        ensure(status.agent_id == self.issued.pairing.agent_id, "a secret let in another agent")
    }

    async fn chat_only(&mut self) -> Outcome {
        self.cannot_read(NOTES, "access.chat_only").await?;
        refused(self.reader.call(request(AccessScope::File, NOTES)).await?, "access.chat_only")
    }

    async fn approval(&mut self) -> Outcome {
        self.start_at(AccessLevel::AskBeforeRead).await?;
        let wish = request(AccessScope::File, NOTES);
        let approval_id = self.reader.call(wish).await?.map_err(text)?.id;
        let approve = ApproveAccess { approval_id, once: None, minutes: Some(5) };
        let itself =
            self.home.identity("reader").and_then(|it| it.client(self.home)).map_err(text)?;
        ensure(itself.call(approve.clone()).await.is_err(), "an agent approved its own request")?;
        self.cannot_read(NOTES, "access.not_granted").await?;
        self.administer(approve).await?;
        self.reads(NOTES).await
    }

    async fn scope(&mut self) -> Outcome {
        self.grant(request(AccessScope::Directory, "docs"), Some(5)).await?;
        self.reads(NOTES).await?;
        self.cannot_read(CODE, "access.not_granted").await
    }

    async fn one_use(&mut self) -> Outcome {
        self.grant(request(AccessScope::File, NOTES), None).await?;
        let client =
            self.home.identity("reader").and_then(|it| it.client(self.home)).map_err(text)?;
        let mut racing = tokio::task::JoinSet::new();
        for client in std::iter::repeat_n(client, 8) {
            racing.spawn(async move { client.call(read(NOTES)).await.is_ok() });
        }
        let winners = racing.join_all().await.into_iter().filter(|won| *won).count();
        ensure(winners == 1, &format!("{winners} of 8 reads at once succeeded"))?;
        self.cannot_read(NOTES, "access.not_granted").await
    }

    async fn revocation(&mut self) -> Outcome {
        let grant = self.grant(request(AccessScope::Project, ""), Some(5)).await?;
        self.reads(CODE).await?;
        self.administer(RevokeGrant { grant_id: grant.id }).await?;
        self.cannot_read(CODE, "access.not_granted").await
    }

    async fn environment_file(&mut self) -> Outcome {
        self.start_at(AccessLevel::TrustedRead).await?;
        self.cannot_read(".env", "file.protected").await?;
        let listed = self.reader.call(ListFiles::default()).await?.map_err(text)?.items;
        ensure(listed.iter().map(|entry| &entry.path).eq(["docs", "src"]), "the listing is wrong")?;
        self.finds_nothing_private().await
    }

    async fn credential(&mut self) -> Outcome {
        self.cannot_read(KEYED, "file.credential").await
    }

    async fn escape(&mut self) -> Outcome {
        let absolute = self.root.join(OUTSIDE).display().to_string();
        for path in [format!("../{OUTSIDE}"), format!("docs/../../{OUTSIDE}"), absolute] {
            self.cannot_read(&path, "path.invalid").await?;
        }
        Ok(())
    }

    async fn link(&mut self) -> Outcome {
        self.cannot_read(LINK, "path.link").await?;
        self.finds_nothing_private().await
    }

    async fn messages(&mut self) -> Outcome {
        let message = SendPeerMessage { to: "peer".into(), content: MESSAGE.into() };
        self.reader.call(message).await?.map_err(text)?;
        let inbox = self.peer.call(GetPeerMessages::default()).await?.map_err(text)?.items;
        let arrived = matches!(&*inbox, [only] if only.content == MESSAGE && only.untrusted);
        ensure(arrived, "the message did not arrive, marked untrusted")?;
        let inbox = self.third.call(GetPeerMessages::default()).await?.map_err(text)?.items;
        ensure(inbox.is_empty(), "a third agent got the message")
    }

    async fn audit(&mut self) -> Outcome {
        let team_id = self.team_id;
        let list = |paging| ListAudit { team_id, query: None, refused_only: false, paging };
        let records = self.admin.all(list).await.map_err(text)?;
        for (target, allowed) in [(NOTES, true), (".env", false)] {
            let is_it = |record: &AuditEvent| {
                (record.action, &*record.target, record.allowed)
                    == (AuditAction::ReadFile, target, allowed)
            };
            ensure(records.iter().any(is_it), &format!("the read of {target} has no record"))?;
        }
        let log = serde_json::to_string(&records).map_err(text)?;
        let content = [PUBLIC, PRIVATE, MESSAGE, &self.issued.client_secret];
        ensure(!content.iter().any(|text| log.contains(text)), "a record holds content or a secret")
    }

    async fn rotation(&mut self) -> Outcome {
        let issued =
            self.administer(RotatePairing { client_id: self.issued.pairing.client_id }).await?;
        self.cannot_read(NOTES, "unauthenticated").await?;
        save(self.home, &issued)?;
        self.reads(NOTES).await
    }

    async fn emergency(&mut self) -> Outcome {
        let team_id = self.team_id;
        self.grant(request(AccessScope::Project, ""), Some(5)).await?;
        self.reads(NOTES).await?;
        self.administer(DisconnectGateway { team_id }).await?;
        self.cannot_read(NOTES, "gateway.disconnected").await?;
        refused(self.peer.call(GetPeerMessages::default()).await?, "gateway.disconnected")?;
        self.administer(ResumeGateway { team_id }).await?;
        self.cannot_read(NOTES, "access.chat_only").await?;
        let left = self.reader.call(GetPermissions {}).await?.map_err(text)?.grants;
        ensure(left.is_empty(), "a grant outlived it")
    }
}
