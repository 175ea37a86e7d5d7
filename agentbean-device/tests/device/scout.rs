use agentbean_device::full_path;

use crate::*;

const FILES: &[(&str, &str)] = &[
    ("README.md", "# App\nTODO: tell @bot\n````\n@bot hello\n"),
    ("src/parser.rs", "// todo later\nfn parser() {}\nfn refresh(token: Token) {}\n// 刷新令牌\n"),
    ("my notes.txt", "spaced\n"),
    ("Makefile", "all:\n"),
    (".env", "TODO=walrus\n"),
];

async fn scout_in(mode: PermissionMode) -> (Rig, Agent) {
    let rig = Rig::new().await;
    let folder = rig.device.folder_of("app");
    write_files(&folder, FILES);
    let launch = Launch::Runtime { id: SCOUT_RUNTIME.into() };
    let setup = AgentSetup { launch, folder: full_path(&folder).unwrap(), mode, model: None };
    let scout =
        CreateAgent { device_id: rig.device.id(), name: "scout".into(), setup, offered: false };
    let scout = rig.hub.client().call(scout).await.unwrap();
    (rig, scout)
}

impl Rig {
    /// Answers the run's approval, and returns that and how the run ended.
    async fn choose(&self, id: DispatchId, kind: OptionKind) -> (Approval, Message) {
        let approval = self.hub.approval_of(id).await.unwrap();
        let option = approval.options.iter().find(|option| option.kind == kind).unwrap();
        let reply = ReplyApproval { approval_id: approval.id, option_id: option.option_id.clone() };
        self.hub.client().call(reply).await.unwrap();
        (approval, self.answer(id).await)
    }

    async fn ask_and_choose(&self, body: &str, kind: OptionKind) -> (Approval, Message) {
        self.choose(self.ask(body).await, kind).await
    }
}

fn kinds(approval: &Approval) -> Vec<OptionKind> {
    approval.options.iter().map(|option| option.kind).collect()
}

#[tokio::test]
async fn it_asks_for_each_request_and_a_denied_one_reads_nothing() {
    use OptionKind::*;
    let (rig, _) = scout_in(PermissionMode::Default).await;
    let (approval, answer) = rig.ask_and_choose("@scout find TODO", AllowOnce).await;
    assert_eq!(approval.tool_call.title, "Search the project for `TODO`");
    assert_eq!(kinds(&approval), [AllowOnce, AllowAlways, RejectOnce]);
    assert_eq!(
        answer.body,
        "I searched the project for `TODO`:\n\n`README.md`\n\n```\n2: TODO: tell @bot\n```"
    );
    assert_eq!(answer.run.unwrap().tool_calls, 1);

    // A refused read spends no grant, and the next request must not find it.
    let (approval, answer) = rig.ask_and_choose("@scout show gone/", AllowOnce).await;
    assert_eq!(
        (&*approval.tool_call.title, answer.body.contains("There is no `gone`")),
        ("Read `gone`", true)
    );
    write_files(&rig.device.folder_of("app"), &[("gone", "walrus")]);
    let (_, answer) = rig.ask_and_choose("@scout show gone/", RejectOnce).await;
    assert_eq!(ending(&answer), (DispatchStatus::Cancelled, Some(FailureKind::Rejected)));
    assert!(!answer.body.contains("walrus"));
}

#[tokio::test]
async fn a_timed_grant_serves_only_the_people_of_its_session() {
    let (mut rig, scout) = scout_in(PermissionMode::Default).await;
    rig.ask_and_choose("@scout show Makefile", OptionKind::AllowAlways).await;
    assert!(rig.answer_to("@scout find parser").await.contains("fn parser"));

    rig.device.add_agent("relay", &["--reply", "@scout show Makefile"]).await.unwrap();
    let relayed = rig.answer(rig.ask("@relay go").await).await;
    let handed_on = rig.hub.event(|event| match event {
        Event::DispatchUpdated { dispatch } if dispatch.message_id == relayed.id => {
            Some(dispatch.id)
        }
        _ => None,
    });
    let (approval, _) = rig.choose(handed_on.await.unwrap(), OptionKind::RejectOnce).await;
    assert_eq!(kinds(&approval), [OptionKind::AllowOnce, OptionKind::RejectOnce]);
    assert!(rig.answer_to("@scout list").await.contains("Makefile"));

    let reset = ResetSession { agent_id: scout.id, channel_id: rig.hub.channel(), thread_id: None };
    rig.hub.client().call(reset).await.unwrap();
    rig.ask_and_choose("@scout list", OptionKind::AllowAlways).await;
    rig.device.restart().await.unwrap();
    rig.ask_and_choose("@scout list", OptionKind::RejectOnce).await;
}

#[tokio::test]
async fn modes_mean_what_they_do_for_other_agents() {
    for (mode, status) in [
        (PermissionMode::Plan, DispatchStatus::Succeeded),
        (PermissionMode::BypassPermissions, DispatchStatus::Succeeded),
        (PermissionMode::DontAsk, DispatchStatus::Cancelled),
    ] {
        let (rig, _) = scout_in(mode).await;
        let answer = rig.answer(rig.ask("@scout show Makefile").await).await;
        assert_eq!(
            (ending(&answer).0, answer.body.contains("all:")),
            (status, mode != PermissionMode::DontAsk)
        );
    }
}

#[tokio::test]
async fn help_and_refusals_that_need_no_disk_ask_for_no_access() {
    let (rig, _) = scout_in(PermissionMode::Default).await;
    for request in
        ["", "hi!", "Hello there", "你好", "help", "what can you do?", "find", "你是谁？"]
    {
        let answer = rig.answer_to(&format!("@scout {request}")).await;
        assert!(answer.contains("not a language model"), "{request}: {answer}");
    }
    for (request, said) in [
        ("show .env", "`.env`: it is protected"),
        (".env", "`.env`: it is protected"),
        ("cat ../bot/a.txt", "only inside my folder"),
        ("show README.md:9-2", "a range goes upward"),
        ("more", "no next page"),
    ] {
        let answer = rig.answer_to(&format!("@scout {request}")).await;
        assert!(answer.contains(said), "{request}: {answer}");
    }
}

#[tokio::test]
async fn it_understands_what_a_new_user_types() {
    let (rig, _) = scout_in(PermissionMode::Plan).await;
    commit_all(&rig.device.folder_of("app"));
    write_files(&rig.device.folder_of("app"), &[("Makefile", "all: changed\n")]);
    // Fewer than the 30 runs that a person may start in a minute.
    let table = [
        ("@scout, please search for todo", "2: TODO", "walrus"),
        ("grep -rn TODO @scout", "2: TODO", "later"),
        ("@scout find todo in src", "1: // todo later", "README"),
        ("@scout find \"todo\" in *.rs", "for `todo` in `*.rs`", "README"),
        ("@scout find @nobody", "for `@nobody`, and found nothing", "README"),
        ("@scout what's `fn refresh(` for?", "3: fn refresh(", "fn parser"),
        ("@scout where is the parser defined?", "for `parser`:", "refresh"),
        (
            "@scout how does the token refresh work",
            "`token` and `refresh` on one line:",
            "fn parser",
        ),
        ("@scout parser or tokenizer?", "`parser` or `tokenizer`:", "refresh"),
        ("@scout 刷新令牌在哪里实现？", "4: // 刷新令牌", "fn parser"),
        ("@scout搜索令牌", "4: // 刷新令牌", "fn parser"),
        ("@scout show src/parser.rs:2-3", "lines 2-3 of 4:\n\n```rs\nfn parser", "later"),
        ("@scout 显示 Makefile", "all: changed", "searched"),
        ("@scout Makefile", "all: changed", "searched"),
        ("@scout what is in README.md?", "# App", "searched"),
        ("@scout cat my notes.txt", "spaced", "searched"),
        ("@scout my notes.txt", "spaced", "searched"),
        ("@scout \"Makefile\"", "found nothing", "all:"),
        ("@scout show me the parser", "2: fn parser", "There is no"),
        ("@scout src", "src/parser.rs", "README"),
        ("@scout list all the files in src", "src/parser.rs", "README"),
        ("@scout ls", "README.md\nmy notes.txt\nsrc/\n", ".env"),
        ("@scout 列出文件", "README.md", ".env"),
        ("@scout show Parser.rs", "src/parser.rs", "README"),
        ("@scout find *.md", "README.md", "Makefile"),
        ("@scout git status", "`trunk`:\n\n```\nmodified: Makefile", "README"),
        ("@scout 变更", "modified: Makefile", "README"),
    ];
    for (request, said, unsaid) in table {
        let answer = rig.answer_to(request).await;
        assert!(answer.contains(said) && !answer.contains(unsaid), "{request}: {answer}");
    }
}

#[tokio::test]
async fn it_takes_patterns_quoted_folders_and_courtesies_and_says_what_it_did_not_search() {
    let (rig, _) = scout_in(PermissionMode::Plan).await;
    let large = "hi\n".repeat(400_000);
    let files = [
        ("my docs/a.txt", "hi\n"),
        ("src/deep/my_test_a.rs", "for x in items\n"),
        ("top.rs", ""),
        ("logs/large.txt", &large),
    ];
    write_files(&rig.device.folder_of("app"), &files);
    for (request, said, unsaid) in [
        ("list *test*.rs", "src/deep/my_test_a.rs", "parser"),
        ("list src/*.rs", "src/parser.rs", "top.rs"),
        ("list `src/**/*.rs`", "src/deep/my_test_a.rs", "top.rs"),
        ("list src/*/*.rs", "src/deep/my_test_a.rs", "parser"),
        ("list *.rs in src", "src/parser.rs", "top.rs"),
        ("list nope/*.rs", "There is no `nope`", "top.rs"),
        ("find hi in \"my docs\"", "`my docs` for `hi`:\n\n`my docs/a.txt`", "skipped"),
        ("show README.md please", "# App", "searched"),
        ("list src, thanks!", "src/parser.rs", "searched"),
        ("show parser.rs:2-3", "src/parser.rs", "There is no"),
        ("find TODO in nope", "There is no `nope`", "README"),
        ("find for x in items", "1: for x in items", "There is no"),
        ("find hi in logs", "I skipped 1 file", "1: hi"),
    ] {
        let answer = rig.answer_to(&format!("@scout {request}")).await;
        assert!(answer.contains(said) && !answer.contains(unsaid), "{request}: {answer}");
    }
}

#[tokio::test]
async fn more_pages_through_everything_once() {
    let (rig, _) = scout_in(PermissionMode::Plan).await;
    let needles: String = (1..=300).map(|number| format!("needle <{number}>\n")).collect();
    write_files(&rig.device.folder_of("app"), &[("hay.txt", &needles)]);
    let mut pages = vec![rig.answer_to("@scout find needle").await];
    while pages.last().unwrap().contains("`more`") {
        pages.push(rig.answer_to("@scout more").await);
    }
    let all = pages.concat();
    assert!(pages.len() > 1 && needles.lines().all(|line| all.matches(line).count() == 1));
}

#[tokio::test]
async fn file_text_and_names_mention_nobody() {
    let (rig, _) = scout_in(PermissionMode::Plan).await;
    let name = if cfg!(unix) { "odd/a`\n\n@bot ``` b.txt" } else { "odd/a` @bot ``` b.txt" };
    write_files(&rig.device.folder_of("app"), &[(name, "needle ``` @bot\n")]);
    for request in
        ["show README.md", "find needle", "list odd", "find `x` in `*@bot`", "find \"` @bot `\""]
    {
        let id = rig.ask(&format!("@scout {request}")).await;
        let answer = rig.answer(id).await;
        assert!(answer.body.contains("@bot") && answer.mentions.is_empty(), "{answer:?}");
    }
}

#[tokio::test]
async fn a_request_that_waits_can_be_cancelled() {
    let (rig, _) = scout_in(PermissionMode::Default).await;
    let id = rig.ask("@scout list").await;
    rig.hub.approval_of(id).await.unwrap();
    rig.cancel(id).await;
    assert_eq!(ending(&rig.answer(id).await).0, DispatchStatus::Cancelled);
    let (_, answer) = rig.ask_and_choose("@scout list", OptionKind::AllowOnce).await;
    assert!(answer.body.contains("README.md"));
}
