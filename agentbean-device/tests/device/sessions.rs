use crate::*;

/// What the bot was sent after each handshake, with the mode of each `set_mode`.
fn conversation(rig: &Rig) -> Vec<String> {
    let received = rig
        .device
        .received("bot")
        .unwrap()
        .into_iter()
        .filter(|received| received.method != "initialize");
    received
        .map(|received| {
            received.mode().unwrap_or(received.method.trim_start_matches("session/")).to_owned()
        })
        .collect()
}

fn sessions_prompted(rig: &Rig) -> Vec<String> {
    let prompts = rig
        .device
        .received("bot")
        .unwrap()
        .into_iter()
        .filter(|received| received.method == "session/prompt");
    prompts.map(|prompt| prompt.session_id().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_follow_up_reaches_the_same_session_warm_and_after_a_restart_with_the_mode_set_again() {
    let mut rig = Rig::new().await;
    rig.answer_to("@bot one").await;
    rig.answer_to("@bot two").await;
    rig.device.stop().await.unwrap();
    rig.hub.restart().await.unwrap();
    rig.device.restart().await.unwrap();
    assert_eq!(rig.answer_to("@bot three").await, "echo: @bot three");

    assert_eq!(
        conversation(&rig),
        ["new", "default", "prompt", "prompt", "load", "default", "prompt"]
    );
    let sessions = sessions_prompted(&rig);
    assert!(sessions.iter().all(|session| *session == sessions[0]));
    assert!(rig.history().await.iter().all(|message| message.notice.is_none()));
}

#[tokio::test]
async fn a_session_that_cannot_be_loaded_is_replaced_with_its_history_and_the_conversation_is_told()
{
    let mut rig = Rig::new().await;
    rig.answer_to("@bot remember the walrus").await;
    rig.device.restart().await.unwrap();
    std::fs::remove_dir_all(rig.device.sessions_of("bot")).unwrap();
    std::fs::create_dir(rig.device.sessions_of("bot")).unwrap();
    rig.answer_to("@bot what was it?").await;
    rig.answer_to("@bot thanks").await;

    assert_eq!(
        conversation(&rig),
        ["new", "default", "prompt", "load", "new", "default", "prompt", "prompt"]
    );
    let prompts = rig.prompts();
    assert_eq!((prompts[1][0].matches("walrus").count(), prompts[2].len()), (2, 1));
    let notices: Vec<_> =
        rig.history().await.into_iter().filter_map(|message| message.notice).collect();
    assert_eq!(notices, [Notice::SessionLost]);
}

#[tokio::test]
async fn an_idle_process_past_the_limit_is_ended_and_its_session_loaded_later() {
    let hub = TestHub::start().await.unwrap();
    let device = TestDevice::start_with(&hub, |settings| settings.warm_limit = 1).await.unwrap();
    let rig = Rig { bot: device.add_agent("bot", &[]).await.unwrap(), hub, device };
    rig.device.add_agent("other", &[]).await.unwrap();
    for body in ["@bot one", "@other two", "@bot three"] {
        rig.answer_to(body).await;
    }
    assert_eq!(conversation(&rig), ["new", "default", "prompt", "load", "default", "prompt"]);
}
