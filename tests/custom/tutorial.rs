//! Follows the tutorial as a reader would, in an empty folder.
//!
//! A code block that starts with a comment naming a file is that file. In a `console` block, each
//! line after `$ ` is run, and the lines up to the next must be what it prints.

use std::path::Path;

use crate::support::{Outcome, Sandbox, TDCC, repo};

#[test]
fn every_command_prints_what_the_page_says() {
    let page = std::fs::read_to_string(repo("docs/tutorial.md")).unwrap();
    let path = format!(
        "{}:{}",
        Path::new(TDCC).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let (sandbox, mut commands) = (Sandbox::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "console" {
            sandbox.write(text.lines().next().unwrap().strip_prefix("// ").unwrap(), text);
            continue;
        }
        for step in format!("\n{text}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("exec 2>&1; {command}");
            let printed =
                Outcome::of(sandbox.command("sh").args(["-c", &script]).env("PATH", &path)).stdout;
            assert_eq!(printed.trim_end(), expected.trim_end(), "{command}");
            commands += 1;
        }
    }
    assert!(commands >= 8);
}
