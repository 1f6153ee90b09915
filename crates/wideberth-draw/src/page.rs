//! A report as one HTML file that needs nothing else.

use crate::TextTable;
use crate::text::escape;

const STYLE: &str = "\
body{font:16px/1.5 system-ui,sans-serif;color:#1f2933;background:#fff;max-width:1180px;\
margin:2rem auto;padding:0 1rem}\
h2{margin-top:2.2rem;border-bottom:1px solid #e1e5ea}p{max-width:52rem}\
table{border-collapse:collapse;display:block;overflow-x:auto;font-variant-numeric:tabular-nums}\
th,td{padding:.3rem .7rem;text-align:right;border-bottom:1px solid #e1e5ea}\
td{white-space:nowrap}th:first-child,td:first-child{text-align:left}\
figure{display:inline-block;vertical-align:top;margin:.6rem 1rem .6rem 0;max-width:100%}\
figure>svg{display:block;max-width:100%;height:auto}\
figcaption{color:#52606d;font-size:.9rem;width:0;min-width:100%}";

/// A page built from top to bottom. Figures in a row sit side by side where they fit.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// A page that starts with `title`.
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), body: String::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.push(format!("<h2>{}</h2>", escape(text)))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.push(format!("<p>{}</p>", escape(text)))
    }

    /// Adds a table.
    pub fn table(&mut self, table: &TextTable) -> &mut Self {
        self.push(table.html())
    }

    /// Adds a picture. `svg` goes in as it is, so it must come from this crate.
    pub fn figure(&mut self, svg: &str, caption: &str) -> &mut Self {
        self.push(format!("<figure>{svg}<figcaption>{}</figcaption></figure>", escape(caption)))
    }

    /// The finished page.
    pub fn html(&self) -> String {
        let Self { title, body } = self;
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n\
             <title>{title}</title>\n<style>{STYLE}</style>\n</head>\n\
             <body>\n<h1>{title}</h1>\n{body}</body>\n</html>\n"
        )
    }

    fn push(&mut self, html: String) -> &mut Self {
        self.body += &html;
        self.body.push('\n');
        self
    }
}
