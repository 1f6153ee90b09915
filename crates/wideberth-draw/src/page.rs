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
figcaption{color:#52606d;font-size:.9rem;width:0;min-width:100%}\
dl{display:grid;grid-template-columns:11rem 1fr;gap:.1rem 1rem;margin:.4rem 0}dt{color:#52606d}\
dd{margin:0;min-width:0;white-space:pre-line}dd,h1,h3,li{overflow-wrap:anywhere}h3{margin:1rem 0 0;font-size:1rem}\
aside{border:2px solid #1f2933;border-radius:6px;padding:.6rem 1rem}aside ul{margin:.3rem 0}\
aside.alarm{border:4px solid #b00020}aside.alarm strong{color:#b00020;font-size:1.3rem}\
@media(max-width:30rem){dl{grid-template-columns:7rem 1fr}}\
@page{margin:14mm}@media print{body{font-size:10pt;line-height:1.35;margin:0;padding:0}h1{font-size:15pt}\
h2{font-size:12pt;margin:1rem 0 .3rem;break-after:avoid}h3{font-size:10pt;margin-top:.6rem}figure{margin:.4rem 0}\
h2+p{break-after:avoid}dl{grid-template-columns:9rem 1fr}\
figure,section,aside,tr{break-inside:avoid}table{display:table;width:100%}th,td{padding:.1rem .4rem}}";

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

    /// Adds a list.
    pub fn list(&mut self, lines: &[String]) -> &mut Self {
        self.push(list(lines))
    }

    /// Adds a box that is read first, with a `headline` and some `lines`.
    pub fn notice(&mut self, headline: &str, is_alarm: bool, lines: &[String]) -> &mut Self {
        let class = if is_alarm { " class=\"alarm\"" } else { "" };
        self.push(format!(
            "<aside{class}><strong>{}</strong>{}</aside>",
            escape(headline),
            list(lines)
        ))
    }

    /// Adds each name that has a text, with that beside it. The text keeps its line breaks.
    pub fn facts<'a>(
        &mut self,
        facts: impl IntoIterator<Item = (&'a str, Option<String>)>,
    ) -> &mut Self {
        let fact = |(name, text): (&str, Option<String>)| {
            let lines: Vec<String> = text?.lines().map(escape).collect();
            Some(format!("<dt>{}</dt><dd>{}</dd>", escape(name), lines.join("\n")))
        };
        self.push(format!("<dl>{}</dl>", facts.into_iter().filter_map(fact).collect::<String>()))
    }

    /// Adds `facts` under a `title`, which print on one sheet.
    pub fn card<'a>(
        &mut self,
        title: &str,
        facts: impl IntoIterator<Item = (&'a str, Option<String>)>,
    ) -> &mut Self {
        self.push(format!("<section><h3>{}</h3>", escape(title)))
            .facts(facts)
            .push("</section>".into())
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

fn list(lines: &[String]) -> String {
    format!(
        "<ul>{}</ul>",
        String::from_iter(lines.iter().map(|line| format!("<li>{}</li>", escape(line))))
    )
}
