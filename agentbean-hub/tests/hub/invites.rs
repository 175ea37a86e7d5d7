use std::time::Duration;

use agentbean_client::Client;
use agentbean_contracts::*;

use crate::{sharing::reason, world::*};

async fn redeem(
    world: &World,
    code: &str,
    name: &str,
) -> Result<RegisteredDevice, agentbean_client::Error> {
    Client::new(world.url(), "")
        .unwrap()
        .call(RedeemDeviceInvite { code: code.into(), name: name.into() })
        .await
}

#[tokio::test]
async fn an_invite_makes_one_device_for_the_person_who_made_it() {
    let world = World::new().await;
    let (teammate, team_id) = (world.member("teammate").await, world.team_id);
    let code = teammate.call(CreateDeviceInvite { team_id }).await.unwrap().code;
    assert_eq!(reason(redeem(&world, &code, "").await), "invalid_input");
    assert_eq!(reason(redeem(&world, "guess", "desk").await), "invite.invalid");

    let device = redeem(&world, &format!(" {}\n", code.to_uppercase()), "desk").await.unwrap();
    assert_eq!(reason(redeem(&world, &code, "desk").await), "invite.used");
    Client::new(world.url(), &device.token).unwrap().call(SyncDevice::default()).await.unwrap();
    let [theirs] =
        teammate.all(|paging| ListDevices { team_id, paging }).await.unwrap().try_into().unwrap();
    assert_eq!((theirs.id, theirs.online), (device.id, true));
}

#[tokio::test]
async fn an_expired_invite_says_so() {
    let world = World::with(|settings| settings.invite_lifetime = Duration::ZERO).await;
    let code = world.call(CreateDeviceInvite { team_id: world.team_id }).await.code;
    assert_eq!(reason(redeem(&world, &code, "desk").await), "invite.expired");
}
