//! Bodies in and replies out.

use axum::body::{Bytes, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;
use wideberth::{Failure, Status};

use super::Workspace;
use super::terms::Fields;

/// The header that says which state of the files a reply was worked out from.
const REVISION: &str = "wideberth-revision";

pub type Reply = Result<Response, HttpError>;

/// What is wrong with a request, or with a file in it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(pub String);

/// A request that cannot be served. Its body is a [`Failure`].
pub struct HttpError(StatusCode, Box<Failure>);

impl HttpError {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self(status, Box::new(Failure::bad_input(cause.to_string())))
    }

    pub fn bad(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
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
        Self(if is_bad { StatusCode::BAD_REQUEST } else { StatusCode::CONFLICT }, failure)
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.0, [(CONTENT_TYPE, "application/json")], json!(self.1).to_string()).into_response()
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

/// Does `work` off the thread that serves the sockets.
pub async fn compute(work: impl FnOnce() -> Reply + Send + 'static) -> Reply {
    tokio::task::spawn_blocking(work).await.map_err(fault)?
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
) -> Response {
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{stem}.{extension}\"")),
    ];
    ([(REVISION, workspace.revision())], headers, bytes).into_response()
}

fn fault(cause: impl std::fmt::Display) -> HttpError {
    HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, format!("a fault in wideberth: {cause}"))
}
