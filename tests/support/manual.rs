//! Follows a page of the manual as a reader would, with the commands on the `PATH`.
//!
//! A code block that starts with a comment naming a file is that file. In a `console` block, each
//! line after `$ ` is run, and the lines up to the next must be what it prints. With `TDCC_REWRITE`
//! set, the page gets what is printed instead.

use std::path::Path;

use super::{Outcome, Sandbox, TDCC, repo};

/// Gives the number of commands that it ran.
pub fn follow(name: &str, sandbox: &Sandbox) -> usize {
    let page = std::fs::read_to_string(repo(name)).unwrap();
    let folder = Path::new(TDCC).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let (mut parts, mut commands) = (page.split("```").map(String::from).collect::<Vec<_>>(), 0);
    let rewrites = std::env::var_os("TDCC_REWRITE").is_some();
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some(name) = text.lines().next().unwrap().strip_prefix("// ") {
            sandbox.write(name, text);
        }
        if language != "console" {
            continue;
        }
        let mut seen = String::from("console\n");
        for step in format!("\n{text}").split("\n$ ").skip(1) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("exec 2>&1; {command}");
            let printed =
                Outcome::of(sandbox.command("sh").args(["-c", &script]).env("PATH", &path)).stdout;
            if !rewrites {
                assert_eq!(printed.trim_end(), expected.trim_end(), "{command}");
            }
            seen += &format!("$ {command}\n{printed}");
            commands += 1;
        }
        *block = seen;
    }
    if rewrites {
        std::fs::write(repo(name), parts.join("```")).unwrap();
    }
    commands
}
