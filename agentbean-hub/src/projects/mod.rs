//! Sharing and unsharing folders.

mod reads;
mod recent;
mod relay;

use agentbean_contracts::{
    limits::{NAME_CHARS, PROJECTS_PER_TEAM},
    *,
};
use agentbean_domain::{access, names::Name};
use agentbean_store::ProjectRow;

pub(crate) use self::relay::Reads;
use crate::{
    agents::{check_folder, folder_name},
    context::{Context, new_id},
    error::{Error, Result, permission},
    grants,
    operations::{Admitted, Handler, Reply, Staged},
    paging::Pager,
};

impl Handler for ListProjects {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Page<Project>> {
        let (me, device) = (cx.person_behind_caller(self.team_id, "team")?, cx.device_id().ok());
        let pager = Pager::new(self.paging)?;
        let after = pager.window::<ProjectId>()?.after;
        let mut rows = cx.tx.team_projects(self.team_id)?;
        rows.retain(|row| {
            row.id.text().as_str() > after && device.is_none_or(|id| id == row.device_id)
        });
        let projects = rows.into_iter().map(|row| view(cx, row, me)).collect::<Result<_>>()?;
        Ok(pager.page(projects, |project: &Project| project.id, |project| project))
    }
}

impl Staged for ShareProject {
    async fn serve(self, call: Admitted) -> Result<Reply> {
        let (device_id, folder) = (self.device_id, self.folder.clone());
        let Device { team_id, .. } =
            call.read(move |cx| begin_share(cx, device_id, &folder)).await?;
        // Only the device can tell whether the folder may be shared, and where its path really leads.
        let found = call.hub.ask_device(team_id, device_id, self.folder.clone(), None).await;
        call.finish(true, move |cx| {
            let device = begin_share(cx, device_id, &self.folder)?;
            let ReadOutcome::Folder(folder) = found? else {
                return Err(Error::internal("a device answered another kind of read"));
            };
            check_folder(&folder)?;
            let project = project_for(cx, &device, folder, self.name)?;
            cx.tx.save(&project)?;
            cx.gateway_changed(project.team_id, GatewayPart::Projects)?;
            let owner = project.owner_id;
            view(cx, project, owner)
        })
        .await
    }
}

fn begin_share(cx: &mut Context<'_, '_>, device: DeviceId, folder: &str) -> Result<Device> {
    let device = cx.own_device(device)?.device;
    // Managers read the audit log, and a path is its owner's business.
    cx.attempt(device.team_id, AuditAction::Share, folder_name(folder))?
        .explain(format_args!("on {}", device.name));
    check_folder(folder)?;
    Ok(device)
}

/// The project that sharing a folder makes, or renames.
fn project_for(
    cx: &mut Context<'_, '_>,
    device: &Device,
    folder: String,
    name: Option<String>,
) -> Result<ProjectRow> {
    let mut others = cx.tx.team_projects(device.team_id)?;
    let same =
        others.iter().position(|other| other.device_id == device.id && other.folder == folder);
    let same = same.map(|position| others.swap_remove(position));
    let name = match name.as_ref().or(same.as_ref().map(|same| &same.name)) {
        Some(name) => Name::parse(name)?,
        None => name_from(folder_name(&folder))?,
    };
    if others.iter().any(|other| other.name_key == name.key()) {
        return Err(Error::conflict(format!(
            "a project is already named {:?}; give this one another name",
            name.as_str()
        )));
    }
    if others.len() >= PROJECTS_PER_TEAM {
        let message =
            format!("a team shares {PROJECTS_PER_TEAM} folders at most; unshare one first");
        return Err(Error::new(ErrorCode::TooLarge, message));
    }
    let project = ProjectRow {
        id: same.map_or_else(new_id, |same| same.id),
        team_id: device.team_id,
        device_id: device.id,
        owner_id: device.owner_id,
        name: name.as_str().to_owned(),
        name_key: name.key(),
        folder,
        removed: false,
    };
    cx.attempt_concerns(&project);
    Ok(project)
}

/// A folder may be called what no project may.
fn name_from(folder_name: &str) -> Result<Name> {
    let plain =
        folder_name.chars().map(|c| if c.is_alphanumeric() || " ._".contains(c) { c } else { '-' });
    let plain: String = plain.take(NAME_CHARS).collect();
    Ok(Name::parse(folder_name)
        .or_else(|_| Name::parse(&plain))
        .or_else(|_| Name::parse("project"))?)
}

impl Handler for UnshareProject {
    fn handle(self, cx: &mut Context<'_, '_>) -> Result<Done> {
        let (project, me) = cx.project(self.project_id)?;
        let team = project.team_id;
        cx.attempt(team, AuditAction::Unshare, folder_name(&project.folder))?;
        cx.attempt_concerns(&project);
        access::unshare(me, project.owner_id)?;
        grants::withdraw(cx, team, |_, project| project == self.project_id)?;
        cx.tx.save(&ProjectRow { removed: true, ..project })?;
        cx.gateway_changed(team, GatewayPart::Projects)?;
        Ok(Done {})
    }
}

fn view(cx: &mut Context<'_, '_>, row: ProjectRow, reader: UserId) -> Result<Project> {
    let ProjectRow { id, name, owner_id, device_id, folder, .. } = row;
    let (online, folder) =
        (cx.tx.device_is_online(device_id)?, (reader == owner_id).then_some(folder));
    let unshare = permission(access::unshare(reader, owner_id).map_err(Into::into))?;
    Ok(Project { id, name, owner_id, device_id, online, folder, unshare })
}
