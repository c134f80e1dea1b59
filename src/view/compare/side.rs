//! The builds of a comparison, each with its own view.

use std::sync::Arc;

use crate::view::{Column, View};

/// One build's view, with the name that the user knows the build by.
pub struct BuildView {
    pub label: String,
    pub view: Arc<View>,
}

/// One build's view, lined up with the present build's.
pub struct Side {
    pub label: String,
    /// The label without the folder that all builds lie in.
    pub short_label: String,
    pub view: Arc<View>,
    /// For each column of the present view, its index in this one.
    pub columns: Vec<Option<usize>>,
}

/// Makes a side of each build. `columns` are those of the present view.
pub fn line_up(builds: Vec<BuildView>, columns: &[Column]) -> Vec<Side> {
    let shared_length = shared_folder(&builds).map_or(0, |folder| folder.len() + "/".len());
    let mut sides = Vec::new();
    for BuildView { label, view } in builds {
        sides.push(Side {
            short_label: label[shared_length..].into(),
            label,
            columns: (0..columns.len())
                .map(|index| counterpart(columns, index, &view))
                .collect(),
            view,
        });
    }
    sides
}

/// The column of `view` that stands for `columns[index]`. Columns that share a key, as marks do, pair up in order.
fn counterpart(columns: &[Column], index: usize, view: &View) -> Option<usize> {
    let key = columns[index].key;
    let earlier = columns[..index].iter().filter(|column| column.key == key);
    let mut namesakes = (0..view.columns.len()).filter(|&other| view.columns[other].key == key);
    namesakes.nth(earlier.count())
}

/// The folder that every build lies directly in, if there is one.
fn shared_folder(builds: &[BuildView]) -> Option<&str> {
    let first = parent_folder(&builds.first()?.label)?;
    let is_shared = builds
        .iter()
        .all(|build| parent_folder(&build.label) == Some(first));
    is_shared.then_some(first)
}

fn parent_folder(path: &str) -> Option<&str> {
    let (folder, _name) = path.trim_end_matches('/').rsplit_once('/')?;
    Some(folder)
}
