//! The README and the first tutorial do what they say.

mod support;

use support::manual::follow;
use support::{Sandbox, repo};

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
