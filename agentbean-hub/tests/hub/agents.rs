use agentbean_contracts::{limits::PROTOCOL_VERSION, *};

use crate::world::*;

fn hello(checks: Vec<AgentCheck>) -> DeviceHello {
    let mode = PermissionMode::BypassPermissions;
    let modes = vec![ModeInfo { mode, risk: mode.risk() }];
    let runtimes = vec![RuntimeInfo {
        id: "wild".into(),
        name: "Wild".into(),
        state: RuntimeState::Ready,
        install: String::new(),
        modes,
    }];
    let facts = DeviceFacts {
        version: "0".into(),
        system: "linux".into(),
        runtimes,
        suggested_folder: None,
    };
    DeviceHello { protocol: PROTOCOL_VERSION, facts, checks }
}

#[tokio::test]
async fn a_bad_set_up_is_refused_with_its_fix() {
    let world = World::new().await;
    world.device.call(hello(Vec::new())).await.unwrap();
    let launching = |launch| {
        let mut agent = new_agent(world.device_id, "new", "/work");
        agent.setup.launch = launch;
        agent
    };
    for (agent, fix) in [
        (new_agent(world.device_id, "BOT", "/work"), "taken"),
        (new_agent(world.device_id, "Admin", "/work"), "taken"),
        (new_agent(world.device_id, "new", "~/work"), "full path"),
        (new_agent(world.device_id, "new", "/work/../etc"), "full path"),
        (launching(Launch::Command { command: Vec::new() }), "speaks ACP"),
        (launching(Launch::Runtime { id: "tame".into() }), "one of: wild"),
        (launching(Launch::Runtime { id: "wild".into() }), "one of: bypassPermissions"),
    ] {
        let error = world.client().call(agent).await.unwrap_err().to_string();
        assert!(error.contains(fix), "{error}");
    }
    assert_eq!(
        world
            .call(new_agent(world.device_id, "Code Review", r"C:\work\app"))
            .await
            .folder_name
            .unwrap(),
        "app"
    );
}

#[tokio::test]
async fn an_offered_agent_gives_way_to_its_owners_choice_once() {
    let world = World::new().await;
    let offer = world
        .call(CreateAgent { offered: true, ..new_agent(world.device_id, "claude", "/work/first") })
        .await;
    let chosen = world.call(new_agent(world.device_id, "claude", "/work/chosen")).await;
    assert_eq!((chosen.id, &*chosen.folder_name.unwrap()), (offer.id, "chosen"));
    assert_eq!(
        world.refusal(new_agent(world.device_id, "claude", "/work/third")).await,
        ErrorCode::Conflict
    );
}

#[tokio::test]
async fn the_gate_names_what_fails_and_opens_when_it_is_mended() {
    let world = World::new().await;
    world
        .device
        .call(hello(vec![AgentCheck {
            agent_id: world.bot.id,
            problem: Some(AgentProblem::RuntimeMissing),
            real_folder: None,
        }]))
        .await
        .unwrap();
    let id = world.say("@bot work").await.dispatch_ids[0];
    assert_eq!(
        (world.sync(&[]).await.start.len(), world.dispatch(id).await.waiting),
        (0, Some(WaitReason::RuntimeMissing))
    );
    assert_eq!(world.agents().await[0].status, AgentStatus::Error);

    world.device.call(hello(Vec::new())).await.unwrap();
    assert_eq!(world.claim().await.dispatch_id, id);
    let newer = DeviceHello { protocol: PROTOCOL_VERSION + 1, ..hello(Vec::new()) };
    assert_eq!(code(world.device.call(newer).await), ErrorCode::Incompatible);
}

#[tokio::test]
async fn removing_an_agent_stops_its_work_keeps_its_messages_and_frees_its_name() {
    let world = World::new().await;
    world.say("@bot first").await;
    let answer = world.answer(&world.claim().await, "done").await;
    let run = world.running().await;
    world.call(RemoveAgent { agent_id: world.bot.id }).await;

    assert_eq!((world.agents().await, world.sync(&[run]).await.stop), (vec![], vec![run]));
    assert_eq!(world.call(GetMessage { message_id: answer.id }).await.sender_name, "bot");
    assert_eq!(world.reply(answer.id, "still there?").await.dispatch_ids, []);
    assert_ne!(world.call(new_agent(world.device_id, "bot", "/work")).await.id, world.bot.id);
}
