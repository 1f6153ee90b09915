//! The direction of dependencies between the crates, which ARCHITECTURE.md describes.

use std::process::Command;

const RESEARCH: [&str; 4] =
    ["wideberth-camera", "wideberth-learn", "wideberth-sim", "wideberth-track"];
const HTTP_CLIENTS: [&str; 5] = ["curl", "hyper", "reqwest", "ureq", "wideberth-copernicus"];

/// Asserts that, with all its features, nothing that `package` is built from is `forbidden`.
#[track_caller]
fn assert_knows_none(package: &str, forbidden: &[&str]) {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--all-features", "--edges=normal", "--prefix=none"])
        .args(["--package", package])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    let used: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(used.contains(&"serde"), "cannot read this tree:\n{tree}");
    for name in forbidden {
        assert!(
            !used.contains(name),
            "{package} depends on {name}; see `cargo tree -p {package} -i {name}`"
        );
    }
}

#[test]
fn the_library_has_no_interface_network_or_research() {
    assert_knows_none("wideberth-lib", &[&["axum", "clap"][..], &HTTP_CLIENTS, &RESEARCH].concat());
}

#[test]
fn python_has_no_command_server_or_images() {
    assert_knows_none("wideberth-py", &["axum", "clap", "image"]);
}

#[test]
fn the_link_knows_neither_the_camera_nor_tracking() {
    assert_knows_none("wideberth-link", &["wideberth-camera", "wideberth-track"]);
}

#[test]
fn the_foundations_know_no_research() {
    for package in ["wideberth-core", "wideberth-formats", "wideberth-plan"] {
        assert_knows_none(package, &RESEARCH);
    }
}
