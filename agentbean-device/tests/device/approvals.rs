use crate::*;

async fn reply(
    rig: &Rig,
    approval: &Approval,
    kind: OptionKind,
) -> Result<Approval, agentbean_client::Error> {
    let option_id =
        approval.options.iter().find(|option| option.kind == kind).unwrap().option_id.clone();
    rig.hub.client().call(ReplyApproval { approval_id: approval.id, option_id }).await
}

#[tokio::test]
async fn a_write_happens_only_once_it_is_approved() {
    let rig = Rig::new().await;
    let file = rig.device.folder_of("bot").join("a.txt");
    for (kind, said, written) in
        [(OptionKind::RejectOnce, "rejected", false), (OptionKind::AllowOnce, "written", true)]
    {
        let id = rig.play(&[Action::write("a.txt", "hi")]).await;
        let approval = rig.hub.approval_of(id).await.unwrap();
        assert_eq!((&*approval.tool_call.diffs[0].new_text, file.exists()), ("hi", false));
        reply(&rig, &approval, kind).await.unwrap();
        assert_eq!((&*rig.answer(id).await.body, file.exists()), (said, written));
    }
}

#[tokio::test]
async fn plan_mode_rejects_without_asking_anyone() {
    let rig = Rig::new().await;
    rig.device
        .add_agent_with("reader", &[], |setup| setup.mode = PermissionMode::Plan)
        .await
        .unwrap();
    assert_eq!(
        rig.answer_to(&format!("@reader {}", script(&[Action::write("a.txt", "hi")]))).await,
        "rejected"
    );
    assert!(!rig.device.folder_of("reader").join("a.txt").exists());
}

#[tokio::test]
async fn with_nobody_to_answer_it_waits_visibly_is_rejected_at_expiry_and_refuses_a_late_approval()
{
    let short = |settings: &mut agentbean_hub::Settings| {
        (settings.approval_lifetime, settings.tick) =
            (Duration::from_millis(200), Duration::from_millis(10));
    };
    let rig = Rig::on(TestHub::start_with(short).await.unwrap()).await;
    let id = rig.play(&[Action::write("a.txt", "hi"), wait_for_release()]).await;
    rig.hub
        .dispatch_when(id, |dispatch| dispatch.status == DispatchStatus::WaitingApproval)
        .await
        .unwrap();
    let expired = rig.hub.event(|event| match event {
        Event::ApprovalUpdated { approval } if approval.status == ApprovalStatus::Expired => {
            Some(approval)
        }
        _ => None,
    });
    let late = reply(&rig, &expired.await.unwrap(), OptionKind::AllowOnce).await.unwrap_err();
    assert!(late.code() == Some(ErrorCode::Conflict) && late.to_string().contains("expired"));

    rig.release();
    assert_eq!(rig.answer(id).await.body, "rejected");
    assert!(!rig.device.folder_of("bot").join("a.txt").exists());
}

#[tokio::test]
async fn an_approval_given_after_a_hub_restart_reaches_the_waiting_agent() {
    let mut rig = Rig::new().await;
    let id = rig.play(&[Action::write("a.txt", "hi")]).await;
    let approval = rig.hub.approval_of(id).await.unwrap();
    rig.hub.restart().await.unwrap();
    reply(&rig, &approval, OptionKind::AllowOnce).await.unwrap();
    assert_eq!(rig.answer(id).await.body, "written");
}
