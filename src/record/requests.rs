//! What to load in order to see a trial, and to see the recording again afterwards.

use std::path::Path;

use super::folder::Folder;
use crate::error::{Error, Result};
use crate::input::Origin;
use crate::recording::{CURRENT, TRIAL};
use crate::workspace::{BuildInputs, Request};

/// `request`, which names a folder of recordings or one in it, with the trial set against the latest recording.
pub fn of_trial(request: &Request, folder: &Path) -> Result<Request> {
    let trial = naming(request, folder, &folder.join(TRIAL))?;
    let current = naming(request, folder, &folder.join(CURRENT))?;
    Ok(Request {
        origins: trial,
        older: vec![BuildInputs::new(current)],
        ..request.clone()
    })
}

/// The same request for the latest recording alone.
pub fn of_current(request: &Request, folder: &Path) -> Result<Request> {
    Ok(Request {
        origins: naming(request, folder, folder)?,
        older: Vec::new(),
        ..request.clone()
    })
}

/// The inputs of `request`, with `path` in place of the recording. Others, such as a profile, stay.
fn naming(request: &Request, folder: &Path, path: &Path) -> Result<Vec<Origin>> {
    let is_recording = |origin: &Origin| {
        origin
            .file()
            .is_some_and(|named| Folder::around(named) == Ok(folder))
    };
    let mut origins = request.origins.clone();
    let Some(origin) = origins.iter_mut().find(|origin| is_recording(origin)) else {
        let folder = folder.display();
        return Err(Error::new(format!(
            "a trial needs the recording by itself; open {folder}"
        )));
    };
    *origin = Origin::File(path.to_owned());
    Ok(origins)
}
