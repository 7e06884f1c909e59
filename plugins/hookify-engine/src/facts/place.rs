//! The places that a rule can name.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Facts, Mark, Spot, beneath, is_within};
use crate::pattern::wildcard;
use crate::shell::Deed;

/// These folders are the system's, and so is all that they hold.
const SYSTEM_TREES: &str = "/bin /boot /dev /etc /lib /lib32 /lib64 /libx32 /proc /sbin /sys /System \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share";

/// These are the system's, while what people put in them is theirs.
const SYSTEM_FOLDERS: &str = "/ /private /usr /usr/* /usr/local/* /var /var/lib /var/log /var/db /var/cache /var/spool \
    /var/run /var/tmp /tmp /opt /srv /run /mnt /media /snap /nix /nix/store /root /home /home/* \
    /Users /Users/* /Applications /Library /Volumes";

const TEMPORARY: [&str; 4] = ["/tmp", "/var/tmp", "/var/folders", "/dev/shm"];

const DISKS: &str = "sd[a-z…]* hd[a-z]* vd[a-z…]* xvd[a-z…]* nvme* mmcblk* md* dm-* disk* rdisk* loop[0-9]* \
    nbd* mtd* dasd* zd[0-9]* ada[0-9]* da[0-9]* root */*";

/// Every other folder in `/dev` names disks, as volume groups do.
const OTHER_DEVICES: [&str; 13] = [
    "fd", "pts", "shm", "tcp", "udp", "net", "input", "snd", "dri", "bus", "mqueue", "serial",
    "null",
];

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Place {
    System,
    Home,
    ProjectRoot,
    Git,
    Project,
    Outside,
    Temporary,
    Scratch,
    Unknown,
    Disk,
    Guard,
    Chats,
    // The last two start git, so they are tried last.
    Ignored,
    Uncommitted,
}

impl Place {
    pub const NAMED: [(&str, Place); 14] = [
        ("system", Place::System),
        ("home", Place::Home),
        ("project_root", Place::ProjectRoot),
        ("git", Place::Git),
        ("project", Place::Project),
        ("outside", Place::Outside),
        ("temporary", Place::Temporary),
        ("scratch", Place::Scratch),
        ("unknown", Place::Unknown),
        ("disk", Place::Disk),
        ("guard", Place::Guard),
        ("chats", Place::Chats),
        ("ignored", Place::Ignored),
        ("uncommitted", Place::Uncommitted),
    ];
}

/// macOS keeps `/etc`, `/tmp` and `/var` under `/private`.
fn public(path: &Path) -> &Path {
    path.to_str()
        .and_then(|it| it.strip_prefix("/private"))
        .filter(|it| it.starts_with('/'))
        .map_or(path, Path::new)
}

impl Facts {
    pub(crate) fn is_in(&self, spot: &Spot, place: Place, deed: Deed) -> bool {
        if spot.is_unknown() {
            return place == Place::Unknown;
        }
        let path = &spot.real;
        match place {
            Place::System => self.is_system(spot),
            Place::Home => is_within(self.real_home(), path),
            Place::ProjectRoot => is_within(self.real_project(), path),
            Place::Git => {
                let top =
                    beneath(path, self.real_project()).and_then(|it| it.iter().next()?.to_str());
                top.is_some_and(|name| name.starts_with('.') && wildcard(name, ".git"))
            }
            Place::Project => self.is_in_project(path),
            Place::Outside => !self.is_in_project(path) && !self.is_temporary(spot),
            Place::Temporary => self.is_temporary(spot),
            Place::Scratch => {
                self.is_temporary(spot)
                    && path
                        .to_string_lossy()
                        .split('/')
                        .any(|it| it == "tmp.…" || it.ends_with("XXX…"))
            }
            Place::Unknown => false,
            Place::Disk => {
                spot.spellings().filter_map(|it| it.to_str()?.strip_prefix("/dev/")).any(|device| {
                    !OTHER_DEVICES.iter().any(|it| Path::new(device).starts_with(it))
                        && DISKS.split(' ').any(|it| wildcard(it, device))
                })
            }
            Place::Guard => {
                self.is_marked(spot, Mark::Guard, deed)
                    || self.is_marked(spot, Mark::GuardIfPresent, deed)
            }
            Place::Chats => self.is_marked(spot, Mark::Chats, deed),
            Place::Ignored => self.is_ignored_output(path),
            Place::Uncommitted => !self.uncommitted(path).is_empty(),
        }
    }

    /// An agent that was started in home has no project that sets its files apart.
    fn is_in_project(&self, path: &Path) -> bool {
        let project = self.real_project();
        is_within(path, project) && !is_within(self.real_home(), project)
    }

    fn is_system(&self, spot: &Spot) -> bool {
        let path = public(&spot.real);
        let text = path.to_string_lossy();
        let is_folder =
            |it: &str| wildcard(it, &text) && it.matches('/').count() == text.matches('/').count();
        let is_at_home = self.home().parent().is_some() && is_within(&spot.real, self.real_home());
        !is_at_home
            && !self.is_in_project(&spot.real)
            && (SYSTEM_TREES.split(' ').any(|it| is_within(path, it))
                || SYSTEM_FOLDERS.split(' ').any(is_folder))
            && !self.is_temporary(spot)
    }

    /// A home or a project that lies in a temporary folder is not temporary for that.
    fn is_temporary(&self, spot: &Spot) -> bool {
        let roots = self.temporary.get_or_init(|| {
            let own = self.variable("TMPDIR").filter(|it| it.starts_with('/'));
            let own = own.map(|it| public(&self.real(it.as_ref())).to_owned());
            TEMPORARY
                .map(PathBuf::from)
                .into_iter()
                .chain(own.filter(|it| it.parent().is_some()))
                .collect()
        });
        let path = public(&spot.real);
        roots.iter().filter(|root| is_within(path, root)).any(|root| {
            let overlaps =
                |kept| is_within(kept, root) && (is_within(kept, path) || is_within(path, kept));
            (path != root || spot.is_contents)
                && ![self.real_home(), self.real_project()].map(public).into_iter().any(overlaps)
        })
    }

    fn is_marked(&self, spot: &Spot, mark: Mark, deed: Deed) -> bool {
        let is_hit = |marked: &Path| {
            let is_in_it = spot.spellings().any(|it| is_within(it, marked));
            (is_in_it && (mark != Mark::GuardIfPresent || self.may_exist(&spot.real)))
                || self.reaches(spot, deed, marked)
        };
        let mut marked = self.marks.iter().filter(|(it, _)| *it == mark);
        marked.any(|(_, it)| is_hit(&it.written) || is_hit(it.real(self)))
    }

    /// Whether what is done to a folder is done to `inside` too. A search of the whole project or
    /// home is not taken as aimed at any one file.
    pub(crate) fn reaches(&self, spot: &Spot, deed: Deed, inside: &Path) -> bool {
        let is_wide =
            |path: &Path| path == self.real_project() || is_within(self.real_home(), path);
        if let Some((root, name)) = spot.search() {
            let is_wide = is_wide(root) && (deed != Deed::DeleteTree || name == "…");
            let fits = |entry: walkdir::DirEntry| {
                wildcard(&name.replace('…', "*"), &entry.file_name().to_string_lossy())
            };
            let entries =
                walkdir::WalkDir::new(inside).into_iter().take_while(|_| self.has_room_to_list());
            return is_within(inside, root) && !is_wide && entries.flatten().any(fits);
        }
        spot.spellings().any(|it| is_within(inside, it))
            && (matches!(deed, Deed::DeleteTree | Deed::MoveAway) || !is_wide(&spot.real))
            && self.may_exist(inside)
    }
}
