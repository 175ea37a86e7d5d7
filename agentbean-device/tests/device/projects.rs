use agentbean_client::Client;
use agentbean_device::{Settings, full_path};
use tempfile::TempDir;

use crate::*;

/// A shared folder, and a paired agent that may read it.
struct Shared {
    hub: TestHub,
    device: TestDevice,
    reader: Client,
    root: TempDir,
}

impl Shared {
    async fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, |_, _| {}).await
    }

    async fn with(files: &[(&str, &str)], adjust: impl FnOnce(&mut Settings, &Path)) -> Self {
        let (hub, root) = (TestHub::start().await.unwrap(), tempfile::tempdir().unwrap());
        let folder = root.path().join("app");
        write_files(&folder, files);
        let device =
            TestDevice::start_with(&hub, |settings| adjust(settings, &folder)).await.unwrap();
        let (reader, _) = hub.pair("reader", AccessLevel::TrustedRead).await.unwrap();
        let shared = Self { hub, device, reader, root };
        shared.share(&folder).await.unwrap();
        shared
    }

    fn folder(&self) -> std::path::PathBuf {
        self.root.path().join("app")
    }

    async fn share(&self, folder: &Path) -> Result<Project, agentbean_client::Error> {
        let folder = full_path(folder).unwrap();
        self.hub
            .client()
            .call(ShareProject { device_id: self.device.id(), folder, name: None })
            .await
    }

    /// The text, or the refusal's reason.
    async fn read(&self, path: &str) -> String {
        let read =
            self.reader.call(ReadFile { place: ProjectPlace::at(path), ..ReadFile::default() });
        read.await.map_or_else(|error| refusal(error).reason.unwrap(), |file| file.content)
    }

    async fn list(&self) -> Vec<String> {
        let listing = self.reader.call(ListFiles { recursive: true, ..ListFiles::default() }).await;
        listing.unwrap().items.into_iter().map(|entry| entry.path).collect()
    }
}

fn refusal(error: agentbean_client::Error) -> ApiError {
    let agentbean_client::Error::Refused(refusal) = error else { unreachable!("{error}") };
    refusal
}

#[tokio::test]
async fn a_shared_folder_is_listed_read_in_pages_and_searched() {
    let long: String = (1..=100).map(|line| format!("line {line}\n")).collect();
    let shared =
        Shared::new(&[("src/a.rs", "fn Alpha() {}\n"), ("long.txt", &long), (".env", "A=1")]).await;
    assert_eq!(shared.list().await, ["long.txt", "src", "src/a.rs"]);

    let mut query = ReadFile {
        place: ProjectPlace::at("long.txt"),
        max_bytes: Some(500),
        ..ReadFile::default()
    };
    let first = shared.reader.call(query.clone()).await.unwrap();
    query.place.cursor = first.next_cursor;
    let second = shared.reader.call(query).await.unwrap();
    assert_eq!(
        (second.start_line, second.end_line, second.total_lines),
        (first.end_line + 1, 100, 100)
    );
    assert_eq!((first.content + &second.content, second.next_cursor), (long, None));

    let search = SearchProject {
        query: "al.ha|line 7$".into(),
        regex: true,
        ignore_case: true,
        glob: Some("*.rs".into()),
        ..SearchProject::default()
    };
    let found = LineMatch { path: "src/a.rs".into(), line: 1, text: "fn Alpha() {}".into() };
    assert_eq!(shared.reader.call(search).await.unwrap().items, [found]);

    for (path, code, reason) in [
        (".env", ErrorCode::Forbidden, "file.protected"),
        ("gone.rs", ErrorCode::NotFound, "path.not_found"),
        ("src", ErrorCode::InvalidInput, "path.not_a_file"),
    ] {
        let read =
            shared.reader.call(ReadFile { place: ProjectPlace::at(path), ..ReadFile::default() });
        let refused = refusal(read.await.unwrap_err());
        assert_eq!((refused.code, refused.reason.as_deref()), (code, Some(reason)));
    }
}

#[tokio::test]
async fn git_reports_paths_and_states() {
    let shared = Shared::new(&[("kept.txt", "a"), ("changed.txt", "a")]).await;
    commit_all(&shared.folder());
    write_files(&shared.folder(), &[("changed.txt", "longer"), ("new.txt", "a")]);

    let status = shared.reader.call(GetGitStatus::default()).await.unwrap();
    let entry =
        |path: &str, state| GitEntry { path: path.into(), staged: None, unstaged: Some(state) };
    assert_eq!(status.branch.as_deref(), Some("trunk"));
    assert_eq!(
        status.items,
        [entry("changed.txt", GitState::Modified), entry("new.txt", GitState::Untracked)]
    );
    let changes = shared.reader.call(GetGitDiff::default()).await.unwrap().items;
    assert_eq!(changes, [GitChange { path: "changed.txt".into(), state: GitState::Modified }]);
}

// Windows lets nobody move a folder that is held open.
#[cfg(unix)]
#[tokio::test]
async fn a_folder_that_is_moved_or_made_again_reads_as_it_is_now() {
    let shared = Shared::new(&[("a.txt", "first")]).await;
    assert_eq!(shared.read("a.txt").await, "first");

    fs::rename(shared.folder(), shared.root.path().join("moved")).unwrap();
    let refused = refusal(shared.reader.call(ListFiles::default()).await.unwrap_err());
    assert_eq!(refused.reason.as_deref(), Some("project.missing"));
    assert!(!refused.message.contains(shared.root.path().to_str().unwrap()));

    for text in ["second", "third"] {
        write_files(&shared.folder(), &[("a.txt", text)]);
        assert_eq!(shared.read("a.txt").await, text);
        fs::remove_dir_all(shared.folder()).unwrap();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_is_followed_when_a_folder_is_shared_and_never_after() {
    let shared = Shared::new(&[("a.txt", "shared")]).await;
    let (link, private) = (shared.root.path().join("link"), shared.root.path().join("private"));
    std::os::unix::fs::symlink(shared.folder(), &link).unwrap();
    let by_link = ShareProject {
        device_id: shared.device.id(),
        folder: link.display().to_string(),
        name: None,
    };
    assert_eq!(
        shared.hub.client().call(by_link).await.unwrap().folder,
        full_path(&shared.folder()).ok()
    );
    assert_eq!(shared.read("a.txt").await, "shared");

    write_files(&private, &[("a.txt", "never shared")]);
    fs::remove_dir_all(shared.folder()).unwrap();
    std::os::unix::fs::symlink(private, shared.folder()).unwrap();
    assert_eq!(shared.read("a.txt").await, "project.missing");
}

#[tokio::test]
async fn the_state_folder_and_private_paths_are_never_read_or_shared() {
    let files =
        [("notes/plain.txt", "walrus"), ("state/plain.txt", "walrus"), ("open.txt", "walrus")];
    let shared = Shared::with(&files, |settings, folder| {
        settings.state_folder = folder.join("state");
        settings.private_paths.push(folder.join("notes"));
    })
    .await;
    assert_eq!(shared.list().await, ["open.txt"]);
    let found =
        shared.reader.call(SearchProject { query: "walrus".into(), ..SearchProject::default() });
    assert_eq!(found.await.unwrap().items.len(), 1);
    for private in ["notes", "state"] {
        assert_eq!(shared.read(&format!("{private}/plain.txt")).await, "file.protected");
        let refused = refusal(shared.share(&shared.folder().join(private)).await.unwrap_err());
        assert_eq!(refused.reason.as_deref(), Some("project.protected"));
    }
}

#[tokio::test]
async fn reads_past_the_limit_are_unavailable() {
    let (hub, folder) = (TestHub::start().await.unwrap(), tempfile::tempdir().unwrap());
    let device = TestDevice::start_with(&hub, |settings| settings.read_limit = 0).await.unwrap();
    let share = ShareProject {
        device_id: device.id(),
        folder: full_path(folder.path()).unwrap(),
        name: None,
    };
    let refused = refusal(hub.client().call(share).await.unwrap_err());
    assert_eq!(
        (refused.code, refused.reason.as_deref()),
        (ErrorCode::Unavailable, Some("device.busy"))
    );
}

#[tokio::test]
async fn many_reads_at_once_each_get_their_own_file_and_reads_go_on_after_a_hub_restart() {
    let names: Vec<_> = (0..32).map(|number| format!("{number}.txt")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), name.as_str())).collect();
    let mut shared = Shared::new(&files).await;
    let texts = futures_util::future::join_all(names.iter().map(|name| shared.read(name))).await;
    assert_eq!(texts, names);

    shared.device.add_agent("bot", &["--reply", "back"]).await.unwrap();
    shared.hub.restart().await.unwrap();
    let request = shared.hub.send("@bot there?").await.unwrap();
    shared.hub.answer_to(request.dispatch_ids[0]).await.unwrap();
    assert_eq!(shared.read("7.txt").await, "7.txt");
}
