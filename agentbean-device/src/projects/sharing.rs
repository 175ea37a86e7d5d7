//! Sharing a device's folders with paired agents.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use agentbean_client::{Client, Home, write_private_file};
use agentbean_contracts::*;
use agentbean_domain::names::Name;

use crate::{
    Error, Profile, error::at, joined_profiles, local_device, other_database_folder,
    profiles::LOCAL,
};

/// The file that names the project which [`Sharing::set_root`] shared.
const ROOT_MARKER: &str = "gateway-project";

/// The folders that one device shares. Changing them needs the device to be online.
#[derive(Debug, Clone)]
pub struct Sharing {
    client: Client,
    team_id: TeamId,
    device_id: DeviceId,
    /// Where its state may be, if it is the device beside the home's own hub.
    local_folders: Option<[PathBuf; 2]>,
}

impl Sharing {
    /// Those of this device, by its own credential.
    pub fn new(profile: &Profile) -> Result<Self, Error> {
        let Profile { team_id, device_id, .. } = *profile;
        Ok(Self { client: profile.client()?, team_id, device_id, local_folders: None })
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
        let local_folders =
            Some([home.local_device_folder(), other_database_folder(home, team_id)]);
        Ok(device.map(|device| Self { client, team_id, device_id: device.id, local_folders }))
    }

    /// The hub's address, unless it is the home's own hub.
    pub fn joined_hub(&self) -> Option<&str> {
        self.local_folders.is_none().then(|| self.client.url())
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
    /// it has, or takes the folder's. A gateway's [root](Self::set_root) becomes its owner's to unshare.
    pub async fn share(&self, folder: &str, name: Option<String>) -> Result<Project, Error> {
        let project = self.save(folder, name).await?;
        for marker in self.local_folders.iter().flatten().map(|state| state.join(ROOT_MARKER)) {
            if marked(&marker)? == Some(project.id) {
                fs::remove_file(&marker).map_err(at(&marker))?;
            }
        }
        Ok(project)
    }

    async fn save(&self, folder: &str, name: Option<String>) -> Result<Project, Error> {
        let name = name.or(self.find(folder).await?.map(|project| project.name));
        let (device_id, folder) = (self.device_id, folder.to_owned());
        Ok(self.client.call(ShareProject { device_id, folder, name }).await?)
    }

    /// Stops sharing a folder, which ends its grants.
    pub async fn unshare(&self, project_id: ProjectId) -> Result<(), Error> {
        Ok(self.client.call(UnshareProject { project_id }).await.map(drop)?)
    }

    /// Shares a gateway's project root, and then unshares the one that the last call shared if that is
    /// another. A folder that its owner has [shared](Self::share) is never unshared.
    ///
    /// Returns the root's project, and the one that was unshared.
    pub async fn set_root(
        &self,
        state_folder: &Path,
        root: Option<&str>,
        name: Option<String>,
    ) -> Result<(Option<Project>, Option<Project>), Error> {
        let marker = state_folder.join(ROOT_MARKER);
        let (earlier, projects) = (marked(&marker)?, self.list().await?);
        let is_root = |project: &Project| project.folder.as_deref() == root;
        let is_new = !projects.iter().any(is_root);
        let old = projects.into_iter().find(|it| Some(it.id) == earlier && !is_root(it));
        let Some(root) = root else {
            self.unshare_any(old.as_ref()).await?;
            return Ok((None, old));
        };

        // The old root holds its name until the new one is known to be good.
        let handed_on = old.as_ref().filter(|_| is_new || name.is_some());
        let handed_on = handed_on.and_then(|old| name_held_by(old, root, name.as_deref()));
        let interim = earlier.filter(|_| handed_on.is_some()).map(|id| format!("new-{id}"));
        let mut project = self.save(root, interim.or(name)).await?;
        self.unshare_any(old.as_ref()).await?;
        if is_new {
            write_private_file(&marker, project.id.to_string().as_bytes()).map_err(at(&marker))?;
        }
        if handed_on.is_some() {
            project = self.save(root, handed_on).await?;
        }
        Ok((Some(project), old))
    }

    async fn unshare_any(&self, project: Option<&Project>) -> Result<(), Error> {
        let Some(project) = project else { return Ok(()) };
        self.unshare(project.id).await
    }
}

fn marked(marker: &Path) -> Result<Option<ProjectId>, Error> {
    match fs::read_to_string(marker) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => Ok(read.map_err(at(marker))?.trim().parse().ok()),
    }
}

/// The name that `root` is to get, if `old` has it now.
fn name_held_by(old: &Project, root: &str, name: Option<&str>) -> Option<String> {
    let folder = Path::new(root).file_name()?;
    match Name::parse(name.unwrap_or(&folder.to_string_lossy())) {
        Ok(wanted) => {
            (wanted.key() == Name::parse(&old.name).ok()?.key()).then(|| wanted.as_str().to_owned())
        }
        // The hub makes up a name for such a folder, and the same one for another like it.
        Err(_) => (name.is_none() && Path::new(old.folder.as_ref()?).file_name() == Some(folder))
            .then(|| old.name.clone()),
    }
}
