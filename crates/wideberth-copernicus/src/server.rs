//! Downloading a tile.

use std::io::Read;
use std::time::Duration;

use ureq::Agent;
use ureq::http::{StatusCode, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use crate::{FetchEvent, OpenError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the server may be silent. A slow download may take as long as it needs.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
/// A tile's samples and overviews take 70 MB before they are packed.
const MAX_BYTES: u64 = 128 << 20;
const BYTES_A_REPORT: u64 = 64 << 10;

pub struct TileServer {
    agent: Agent,
    /// Without a slash at the end.
    base: String,
}

/// Why a download gave no bytes.
pub enum DownloadError {
    /// The server says that it has no such tile.
    NotPublished,
    /// The server gave no answer, so it will give none for other tiles either.
    Unreachable(String),
    /// The answer was an error, or broke off.
    Failed(String),
}

impl TileServer {
    pub fn new(url: &str) -> Result<Self, OpenError> {
        let is_http = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some_and(|host| !host.is_empty())
        };
        if !url.parse().is_ok_and(is_http) {
            return Err(OpenError::BadUrl(url.into()));
        }
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        // The agent takes its proxy from the environment.
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("wideberth/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(SILENCE_TIMEOUT))
            .timeout_per_write(Some(SILENCE_TIMEOUT));
        Ok(Self { agent: config.build().into(), base: url.trim_end_matches('/').into() })
    }

    pub fn url(&self, tile: &str) -> String {
        format!("{}/{tile}/{tile}.tif", self.base)
    }

    /// The tile's bytes. They stay in memory, so a download that is cut or killed leaves no file.
    pub fn download(
        &self,
        tile: &str,
        on_fetch: &dyn Fn(FetchEvent),
    ) -> Result<Vec<u8>, DownloadError> {
        let request = self.agent.get(self.url(tile));
        let response = request.call().map_err(|it| DownloadError::Unreachable(it.to_string()))?;
        match response.status() {
            StatusCode::OK => {}
            // A bucket that may not be listed answers 403 for what it lacks.
            StatusCode::NOT_FOUND | StatusCode::FORBIDDEN => {
                return Err(DownloadError::NotPublished);
            }
            status => return Err(DownloadError::Failed(format!("the server answers {status}"))),
        }
        let body = response.into_body();
        on_fetch(FetchEvent::Started { tile, bytes: body.content_length() });
        let bytes = read_all(body.into_with_config().limit(MAX_BYTES).reader(), on_fetch);
        on_fetch(FetchEvent::Ended);
        bytes.map_err(|cause| DownloadError::Failed(format!("the download broke off: {cause}")))
    }
}

fn read_all(mut body: impl Read, on_fetch: &dyn Fn(FetchEvent)) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while body.by_ref().take(BYTES_A_REPORT).read_to_end(&mut bytes)? > 0 {
        on_fetch(FetchEvent::Received(bytes.len() as u64));
    }
    Ok(bytes)
}
