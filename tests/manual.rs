//! Follows the README and the tutorial as a reader would, with the commands on the `PATH`.
//!
//! A code block that starts with a comment naming a file is that file. In a `console` block, each
//! line after `$ ` is run, and the lines up to the next must be what it prints.

mod support;

use std::path::Path;

use support::{Outcome, Sandbox, TDCC, repo};

/// Gives the number of commands that it ran.
fn follow(page: &str, sandbox: &Sandbox) -> usize {
    let page = std::fs::read_to_string(repo(page)).unwrap();
    let path = format!(
        "{}:{}",
        Path::new(TDCC).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some(name) = text.lines().next().unwrap().strip_prefix("// ") {
            sandbox.write(name, text);
        }
        for step in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let script = format!("exec 2>&1; {command}");
            let printed =
                Outcome::of(sandbox.command("sh").args(["-c", &script]).env("PATH", &path)).stdout;
            assert_eq!(printed.trim_end(), expected.trim_end(), "{command}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_tutorial_works_in_an_empty_folder() {
    assert!(follow("docs/tutorial.md", &Sandbox::new()) >= 8);
}

#[test]
fn the_readme_works_beside_the_examples() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(repo("examples"), sandbox.path("examples")).unwrap();
    assert!(follow("README.md", &sandbox) >= 4);
}
