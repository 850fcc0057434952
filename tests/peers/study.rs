//! The second tutorial does what it says.

use crate::support::manual::follow;
use crate::support::{Sandbox, corpus};

#[test]
fn the_study_of_argon2_works_in_an_empty_folder() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("cp -r '{}' argon2", corpus::package("argon2").display())).success();
    assert!(follow("docs/study.md", &sandbox) >= 12);
}
