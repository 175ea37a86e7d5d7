//! Sharing a device's folders with paired agents.

use std::{fs, io, path::Path};

use agentbean_client::{Client, Home, write_private_file};
use agentbean_contracts::*;

use crate::{Error, Profile, error::at, joined_profiles, local_device, profiles::LOCAL};

/// The file that names the project which [`Sharing::set_root`] shared.
const ROOT_MARKER: &str = "gateway-project";

/// The folders that one device shares. Changing them needs the device to be online.
#[derive(Debug, Clone)]
pub struct Sharing {
    client: Client,
    team_id: TeamId,
    device_id: DeviceId,
    is_local: bool,
}

impl Sharing {
    /// Those of this device, by its own credential.
    pub fn new(profile: &Profile) -> Result<Self, Error> {
        let Profile { team_id, device_id, .. } = *profile;
        Ok(Self { client: profile.client()?, team_id, device_id, is_local: false })
    }

    /// Those of a home's one device, or of the profile with this id. `local` counts while its hub runs.
    pub async fn in_home(home: &Home, profile_id: Option<&str>) -> Result<Self, Error> {
        let (local, joined) = (Self::local(home).await?, joined_profiles(home)?);
        let known: Vec<_> = (local.iter().map(|_| LOCAL.to_owned()))
            .chain(joined.iter().map(|(id, _)| id.clone()))
            .collect();
        // A guess could show the folder to the wrong team.
        let id = match (profile_id, &*known) {
            (Some(LOCAL), _) | (_, []) => LOCAL,
            (Some(id), _) => id,
            (None, [only]) => only,
            (None, _) => return Err(Error::SeveralProfiles(known)),
        };
        match joined.iter().find(|(joined, _)| joined == id) {
            Some((_, folder)) => Self::new(&Profile::load(folder)?.ok_or(Error::NoDevice)?),
            None if id == LOCAL => local.ok_or(Error::NoDevice),
            None => Err(Error::UnknownProfile { id: id.to_owned(), known }),
        }
    }

    async fn local(home: &Home) -> Result<Option<Self>, Error> {
        let Ok(client) = home.client() else { return Ok(None) };
        let team_id = client.call(WhoAmI {}).await?.team_id;
        let device = local_device(home, &client, team_id).await?;
        Ok(device.map(|device| Self { client, team_id, device_id: device.id, is_local: true }))
    }

    /// The hub's address, unless it is the home's own hub.
    pub fn joined_hub(&self) -> Option<&str> {
        (!self.is_local).then(|| self.client.url())
    }

    /// The shared folders, oldest first.
    pub async fn list(&self) -> Result<Vec<Project>, Error> {
        let mut projects =
            self.client.all(|paging| ListProjects { team_id: self.team_id, paging }).await?;
        projects.retain(|project| project.device_id == self.device_id);
        Ok(projects)
    }

    /// The project at this [full path](crate::full_path), if it is shared.
    pub async fn find(&self, folder: &str) -> Result<Option<Project>, Error> {
        Ok(self.list().await?.into_iter().find(|project| project.folder.as_deref() == Some(folder)))
    }

    /// Shares the folder at this [full path](crate::full_path). Without a name it keeps the one that
    /// it has, or takes the folder's.
    pub async fn share(&self, folder: &str, name: Option<String>) -> Result<Project, Error> {
        let name = name.or(self.find(folder).await?.map(|project| project.name));
        let (device_id, folder) = (self.device_id, folder.to_owned());
        Ok(self.client.call(ShareProject { device_id, folder, name }).await?)
    }

    /// Stops sharing a folder, which ends its grants.
    pub async fn unshare(&self, project_id: ProjectId) -> Result<(), Error> {
        Ok(self.client.call(UnshareProject { project_id }).await.map(drop)?)
    }

    /// Shares a gateway's project root, and unshares the one that the last call shared if that is
    /// another. A folder that its owner had already shared is never unshared.
    pub async fn set_root(
        &self,
        state_folder: &Path,
        root: Option<&str>,
        name: Option<String>,
    ) -> Result<Option<Project>, Error> {
        let marker = state_folder.join(ROOT_MARKER);
        let earlier = match fs::read_to_string(&marker) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(at(&marker))?,
        };
        let mut is_shared = false;
        for project in self.list().await? {
            if project.folder.as_deref() == root {
                is_shared = true;
            } else if project.id.to_string() == earlier.trim() {
                self.unshare(project.id).await?;
            }
        }
        let Some(root) = root else { return Ok(None) };
        let project = self.share(root, name).await?;
        if !is_shared {
            write_private_file(&marker, project.id.to_string().as_bytes()).map_err(at(&marker))?;
        }
        Ok(Some(project))
    }
}
