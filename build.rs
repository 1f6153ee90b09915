//! Bundles the map's page from `web/` into `OUT_DIR`. If that cannot be done, the build goes on
//! with an empty page, and `wideberth serve` gives the cause.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const MANIFESTS: [&str; 2] = ["package.json", "package-lock.json"];
const BUNDLES: [&str; 3] = ["page.js", "page.css", "worker.js"];

fn main() -> io::Result<()> {
    for input in MANIFESTS.iter().chain(&["src"]) {
        println!("cargo::rerun-if-changed=web/{input}");
    }
    let copy = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("web");
    let fault = bundle(&copy).err().map(|error| error.to_string()).unwrap_or_default();
    println!("cargo::rustc-env=WIDEBERTH_PAGE_FAULT={fault}");
    if !fault.is_empty() {
        println!("cargo::warning=`wideberth serve` is built without its page: {fault}");
        println!("cargo::rerun-if-env-changed=PATH");
        fs::create_dir_all(copy.join("dist"))?;
        BUNDLES.iter().try_for_each(|name| fs::write(copy.join("dist").join(name), ""))?;
    }
    Ok(())
}

/// Works on a copy, since the source tree may be read-only.
fn bundle(copy: &Path) -> io::Result<()> {
    let sources = copy.join("src");
    if sources.exists() {
        fs::remove_dir_all(&sources)?;
    }
    fs::create_dir_all(&sources)?;
    // Unlike `fs::copy`, this does not carry a read-only mode over.
    let transfer = |name: &Path| fs::write(copy.join(name), fs::read(Path::new("web").join(name))?);
    for entry in fs::read_dir("web/src")? {
        transfer(&Path::new("src").join(entry?.file_name()))?;
    }
    MANIFESTS.iter().try_for_each(|name| transfer(Path::new(name)))?;
    let quick = "--prefer-offline --fetch-retries=0 --fetch-timeout=60000 --no-audit --no-fund";
    npm(copy, "ci", &format!("--omit=dev --ignore-scripts {quick}"))?;
    npm(copy, "run", "bundle")
}

fn npm(folder: &Path, action: &str, arguments: &str) -> io::Result<()> {
    let output = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .arg(action)
        .args(arguments.split(' '))
        .env("npm_config_update_notifier", "false")
        .current_dir(folder)
        .output()
        .map_err(|error| io::Error::other(format!("cannot run npm: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = complaint.lines().filter(|line| !line.is_empty()).take(3).collect();
    Err(io::Error::other(format!("`npm {action}` failed: {}", lines.join("; "))))
}
