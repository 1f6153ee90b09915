//! The job's file: a zip archive of `job.json` and the very files that were open.

use std::collections::HashMap;

use axum::body::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wideberth_copernicus::SeaOptions;
use wideberth_formats::file;

use super::Job;
use crate::web::http::{self, BadRequest, HttpError, Reply, bad};
use crate::web::{FileKind, Reading, Workspace};

/// The name that a job is saved under.
pub const STEM: &str = "flight";
/// Its extension.
pub const EXTENSION: &str = "wideberth";
const MANIFEST: &str = "job.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    version: u64,
    job: Job,
    files: Vec<Entry>,
    #[serde(default)]
    reading: Reading,
    #[serde(default)]
    sea: SeaOptions,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// Only a label: nothing is read or written under it.
    name: String,
    kind: FileKind,
    /// Where the archive holds it. Fetched terrain and folders are not held.
    member: Option<String>,
}

fn left_out(entry: &Entry) -> Option<String> {
    entry.member.is_none().then(|| match entry.name.as_str() {
        wideberth_copernicus::AUTO => "the job does not hold its terrain, which was fetched".into(),
        name => format!("the job does not hold its terrain, which was in {name}"),
    })
}

pub fn save(workspace: &Workspace, job: Job) -> Reply {
    let (mut files, mut members) = (Vec::new(), Vec::new());
    for (number, file) in (1..).zip(workspace.files()) {
        let member = (!file.is_outside()).then(|| format!("files/{number}-{}", file.base_name()));
        if let Some(member) = &member {
            members.push((member.clone(), file.bytes()?));
        }
        files.push(Entry { name: file.name.clone(), kind: file.kind, member });
    }
    let warnings: Vec<_> = files.iter().filter_map(left_out).collect();
    let (reading, sea) = (workspace.reading().clone(), workspace.sea());
    let manifest = json!(Manifest { version: VERSION, job, files, reading, sea });
    members.insert(0, (MANIFEST.into(), format!("{manifest:#}\n").into()));
    if members.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>() > file::MAX_BYTES {
        let most = file::MAX_BYTES >> 20;
        return Err(HttpError::bad(format!(
            "a job holds {most} MiB at most\nhint: close a file first"
        )));
    }
    Ok(http::attachment(workspace, STEM, (EXTENSION, file::zip(members)), &warnings))
}

/// `workspace` with the files of the job in `bytes` in place of its own, that job, and warnings.
/// Opening a job fetches nothing, and reads no other file.
pub fn open(
    workspace: &Workspace,
    name: &str,
    bytes: &[u8],
) -> Result<(Workspace, Job, Vec<String>), BadRequest> {
    let no_job = || bad(format!("{name} is not a job that the map has saved, or it is damaged"));
    let members = file::unzip(bytes, &mut { file::MAX_BYTES }, |_| true).map_err(|_| no_job())?;
    let mut members: HashMap<_, _> = members.into_iter().collect();
    let manifest =
        members.remove(MANIFEST).and_then(|it| serde_json::from_slice::<Value>(&it).ok());
    let manifest = manifest.ok_or_else(no_job)?;
    match manifest["version"].as_u64().ok_or_else(no_job)? {
        VERSION => {}
        other => {
            return Err(bad(format!(
                "{name} is a job of version {other}, and this wideberth reads version {VERSION}\n\
                 hint: open it with a newer wideberth"
            )));
        }
    }
    let Manifest { mut job, files, reading, sea, .. } = serde_json::from_value(manifest)
        .map_err(|cause| bad(format!("{name}: cannot read its {MANIFEST}: {cause}")))?;
    job.stops.resize(job.stops.len().max(2), None);
    let mut next = workspace.emptied(reading)?;
    if sea != SeaOptions::default() {
        next = next.with_sea(sea)?;
    }
    for Entry { name, kind, member } in &files {
        match member {
            Some(member) => {
                let content = members.remove(member).ok_or_else(no_job)?;
                next = next.with_file(name, *kind, Bytes::from(content))?;
            }
            None if *kind == FileKind::Terrain => {}
            None => return Err(no_job()),
        }
    }
    let warnings: Vec<_> = files.iter().filter_map(left_out).collect();
    // A level that terrain had taken the place of is not the user's word on this ground.
    job.settings.settings.ground.take_if(|_| !warnings.is_empty());
    let warnings = if next.has_terrain() { Vec::new() } else { warnings };
    Ok((next, job, warnings))
}
