//! Bodies in and replies out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::{Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use wideberth::{Failure, Status};
use wideberth_core::cancel;

use super::Workspace;
use super::terms::Fields;

/// The header that says which state of the files a reply was worked out from.
const REVISION: &str = "wideberth-revision";
/// The header that says what a download leaves out, as a JSON list.
const WARNINGS: &str = "wideberth-warnings";

pub type Reply = Result<Response, HttpError>;

/// What is wrong with a request, or with a file in it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(pub String);

pub fn bad(cause: impl ToString) -> BadRequest {
    BadRequest(cause.to_string())
}

/// A request that cannot be served. Its body is a [`Failure`].
pub struct HttpError(StatusCode, Value);

impl HttpError {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self(status, json!(Failure::bad_input(cause.to_string())))
    }

    pub fn bad(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    /// The request was made for other files than those that are open.
    pub fn stale() -> Self {
        let mut error = Self::new(StatusCode::CONFLICT, "the open files have changed");
        error.1["status"] = "stale".into();
        error
    }
}

impl From<BadRequest> for HttpError {
    fn from(error: BadRequest) -> Self {
        Self::bad(error)
    }
}

impl From<wideberth::Error> for HttpError {
    fn from(error: wideberth::Error) -> Self {
        Box::new(error.failure(&Fields)).into()
    }
}

impl From<Box<Failure>> for HttpError {
    fn from(failure: Box<Failure>) -> Self {
        let is_bad = failure.status == Status::BadInput;
        Self(if is_bad { StatusCode::BAD_REQUEST } else { StatusCode::CONFLICT }, json!(failure))
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.0, [(CONTENT_TYPE, "application/json")], self.1.to_string()).into_response()
    }
}

/// The body of `request`. One that declares more than `limit` bytes is refused unread.
pub async fn body(request: Request, limit: usize) -> Result<Bytes, HttpError> {
    let too_large = || {
        let cause = format!("this request may hold {} MiB at most", limit >> 20);
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    if request.body().size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    // The only other fault is a connection that broke, and then nobody reads the reply.
    axum::body::to_bytes(request.into_body(), limit).await.map_err(|_| too_large())
}

/// The `revision` in `body`, if it has one, and the rest of it.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<(Option<String>, T), BadRequest> {
    let attempt = || {
        let mut keys: Map<String, Value> = serde_json::from_slice(body)?;
        let revision = serde_json::from_value(keys.remove("revision").unwrap_or_default())?;
        serde_json::Result::Ok((revision, serde_json::from_value(keys.into())?))
    };
    attempt().map_err(|error| BadRequest(format!("cannot read the request: {error}")))
}

/// Sets its flag when it is dropped, as a request's future is when its client hangs up.
struct HangUp(Arc<AtomicBool>);

impl Drop for HangUp {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Does `work` off the thread that serves the sockets, for as long as the client waits for it.
pub async fn compute(work: impl FnOnce() -> Reply + Send + 'static) -> Reply {
    let flag = Arc::new(AtomicBool::new(false));
    let _hang_up = HangUp(flag.clone());
    let work = || {
        cancel::checkpoint();
        work()
    };
    let done = tokio::task::spawn_blocking(|| cancel::unless(flag, work)).await.map_err(fault)?;
    done.ok_or_else(|| fault("the work was given up"))?
}

pub fn json(workspace: &Workspace, value: &impl Serialize) -> Reply {
    let body = serde_json::to_vec(value).map_err(fault)?;
    let revision = [(REVISION, workspace.revision())];
    Ok((revision, [(CONTENT_TYPE, "application/json")], body).into_response())
}

/// A download. It is never shown as a page, whatever it holds.
pub fn attachment(
    workspace: &Workspace,
    stem: &str,
    (extension, bytes): (&str, Vec<u8>),
    warnings: &[String],
) -> Response {
    // A header holds only ASCII.
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let warnings = json!(warnings).to_string().encode_utf16().map(escaped).collect();
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{stem}.{extension}\"")),
    ];
    ([(REVISION, workspace.revision()), (WARNINGS, warnings)], headers, bytes).into_response()
}

fn fault(cause: impl std::fmt::Display) -> HttpError {
    HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("a fault in wideberth: {cause}"))
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn work_ends_when_its_request_is_dropped() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let (alive, signs) = mpsc::sync_channel(0);
        let request = runtime.spawn(compute(move || {
            alive.send(()).unwrap();
            loop {
                cancel::checkpoint();
            }
        }));
        runtime.block_on(tokio::task::yield_now());
        signs.recv().unwrap();
        request.abort();
        assert!(runtime.block_on(request).is_err());
        assert_eq!(signs.recv(), Err(mpsc::RecvError));
    }
}
