//! What the pages share. Each is one file, and needs no network.

pub use html_escape::encode_text as escape;

use crate::table::Table;

/// All that comes before a page's first paragraph.
pub fn start(title: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n\
         <title>{0}</title>\n<style>\n{1}</style>\n<h1>{0}</h1>\n",
        escape(title),
        include_str!("page.css"),
    )
}

pub fn table(rows: &Table) -> String {
    let mut html = String::from("<div class=\"scroll\"><table class=\"figures\">\n");
    for (index, row) in rows.iter().enumerate() {
        html += "<tr>";
        html.extend(
            row.iter()
                .flat_map(|cell| [if index == 0 { "<th>" } else { "<td>" }.into(), escape(cell)]),
        );
        html += "\n";
    }
    html + "</table></div>\n"
}

/// The lines of a source file, or none if it is gone. A pipe cannot be read a second time.
pub fn source_lines(path: &std::path::Path) -> Vec<String> {
    let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.trim_start_matches('\u{feff}').lines().map(String::from).collect()
}
