use std::{fs, path::PathBuf};

use agentbean_device::{Device, Error, Profile, Settings};

use crate::*;

fn outbox(rig: &Rig, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(rig.device.state_folder().join("outbox"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// A run that ends while the hub is down, on a device that then stops too.
async fn strand_a_result(rig: &mut Rig) -> DispatchId {
    let id = rig
        .play_until_live(&[Action::say("before "), wait_for_release(), Action::say("and after")])
        .await;
    rig.hub.stop().await.unwrap();
    rig.release();
    eventually("the result is saved", || outbox(rig, "json").len() == 1).await;
    rig.device.stop().await.unwrap();
    rig.hub.restart().await.unwrap();
    id
}

#[tokio::test]
async fn a_result_outlives_both_the_hub_and_the_device() {
    let mut rig = Rig::new().await;
    let id = strand_a_result(&mut rig).await;
    fs::write(rig.device.state_folder().join("outbox/damaged.json"), "{").unwrap();
    rig.device.restart().await.unwrap();

    let answer = rig.answer(id).await;
    assert_eq!(
        (&*answer.body, ending(&answer)),
        ("before and after", (DispatchStatus::Succeeded, None))
    );
    eventually("the outbox is empty", || outbox(&rig, "json").is_empty()).await;
    assert_eq!((rig.prompts().len(), outbox(&rig, "refused").len()), (1, 1));
}

#[tokio::test]
async fn a_result_that_the_hub_refuses_is_set_aside_and_reported_and_blocks_no_other() {
    let mut rig = Rig::new().await;
    let id = strand_a_result(&mut rig).await;
    let file = outbox(&rig, "json").remove(0);
    let mut report: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    (report["finish"]["progress"]["from"], report["finish"]["progress"]["to"]) =
        (98.into(), 99.into());
    fs::write(file, report.to_string()).unwrap();
    rig.device.restart().await.unwrap();

    assert!(rig.answer(id).await.run.unwrap().failure.unwrap().detail.unwrap().contains("outbox"));
    assert_eq!(rig.answer_to("@bot next").await, "echo: @bot next");
    assert!(fs::read_to_string(&outbox(&rig, "refused")[0]).unwrap().contains("and after"));
}

#[tokio::test]
async fn stopping_interrupts_the_active_run_and_the_queued_one_starts_after_a_restart() {
    let mut rig = Rig::new().await;
    let active = rig.play_until_live(&[Action::say("half"), Action::Hang]).await;
    let queued = rig.ask("@bot queued").await;
    rig.device.stop().await.unwrap();
    let partial = rig.answer(active).await;
    assert_eq!(
        (&*partial.body, ending(&partial)),
        ("half", (DispatchStatus::Interrupted, Some(FailureKind::DeviceLost)))
    );
    rig.hub
        .dispatch_when(queued, |dispatch| dispatch.waiting == Some(WaitReason::DeviceOffline))
        .await
        .unwrap();

    rig.device.restart().await.unwrap();
    assert_eq!((&*rig.answer(queued).await.body, rig.prompts().len()), ("echo: @bot queued", 2));
}

#[tokio::test]
async fn one_state_folder_serves_one_device_and_a_refused_device_says_why() {
    let (rig, other_hub) = (Rig::new().await, TestHub::start().await.unwrap());
    let mut profile =
        Profile::register(other_hub.client(), other_hub.admin().team_id).await.unwrap();
    assert!(matches!(
        Device::start(&profile, Settings::new(rig.device.state_folder())),
        Err(Error::AlreadyRunning(_))
    ));

    profile.server_url = rig.hub.url().to_owned();
    let folder = tempfile::tempdir().unwrap();
    let refusal = Device::start(&profile, Settings::new(folder.path())).unwrap().ready().await;
    assert!(
        matches!(refusal, Err(Error::Hub(error)) if error.code() == Some(ErrorCode::Unauthenticated))
    );
}
