//! A folder on some machine, written as `scp` does: `/path` here, and `host:/path` elsewhere.

use std::fmt;
use std::path::Path;

use tieline_core::text::harmless_line;

const HOST_NAME_LIMIT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub host: Option<&'a str>,
    pub path: &'a str,
}

/// It stands in every address there, so it is short and needs no quoting.
pub fn is_host_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= HOST_NAME_LIMIT
        && name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it))
}

impl<'a> Place<'a> {
    pub fn of(text: &'a str) -> Self {
        match text.split_once(':').filter(|(host, _)| is_host_name(host)) {
            Some((host, path)) => Self { host: Some(host), path },
            None => Self { host: None, path: text },
        }
    }

    /// What a project in this folder is called.
    pub fn name(self) -> String {
        let name = Path::new(self.path).file_name().map_or("root".into(), |name| name.to_string_lossy());
        harmless_line(&Place { path: &name, ..self }.to_string())
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.host.iter().try_for_each(|host| write!(formatter, "{host}:"))?;
        formatter.write_str(self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colon_in_a_path_names_no_host() {
        assert_eq!(Place::of("/srv/a:b"), Place { host: None, path: "/srv/a:b" });
        assert_eq!(Place::of("~/a:b").host, None);
        assert_eq!(Place::of("devbox:/srv/a:b"), Place { host: Some("devbox"), path: "/srv/a:b" });
        assert_eq!(Place::of("devbox:/srv/api").name(), "devbox:api");
    }
}
