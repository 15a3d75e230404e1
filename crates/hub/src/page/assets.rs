//! The page's own files, built by `build.rs` and embedded in the binary.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/page"]
struct Page;

pub(super) async fn serve(uri: Uri) -> Response {
    let path =
        Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(file) = Page::get(path) else { return StatusCode::NOT_FOUND.into_response() };
    // Vite puts a hash of the content in the name of each of these.
    let caching =
        if path.starts_with("assets/") { "private, max-age=31536000, immutable" } else { "no-store" };
    ([(header::CONTENT_TYPE, file.metadata.mimetype()), (header::CACHE_CONTROL, caching)], file.data)
        .into_response()
}
