//! The file that `TDCC_PROFILE` names, when things go wrong with it.

use crate::support::Sandbox;
use crate::{counts, sandbox};

fn with_program() -> Sandbox {
    let sandbox = sandbox();
    sandbox.tdcc(&["state.c"]).success();
    sandbox
}

fn total(sandbox: &Sandbox) -> u64 {
    let outcome = sandbox.shell("$TDCC profile --json counts >&2");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    counts(&outcome)["max_qb"]
}

#[test]
fn an_empty_variable_means_no_profile() {
    assert_eq!(with_program().shell("TDCC_PROFILE= ./a.out").success(), "native\n");
}

#[test]
fn a_file_that_is_no_profile_stays_as_it_is() {
    let sandbox = with_program();
    let program = sandbox.read("a.out");
    for contents in [&b"hello\n"[..], &[0; 8192], b"\x01\0\x02\0\x08\0\0\0", &program] {
        sandbox.write("other", contents);
        let outcome = sandbox.shell("TDCC_PROFILE=other ./a.out");
        assert!(outcome.status == 127 && outcome.stderr.contains("is no profile"), "{outcome:?}");
        assert_eq!(sandbox.read("other"), contents);
        assert!(sandbox.tdcc(&["profile", "other"]).failure().contains("is no profile"));
    }
    assert_eq!(sandbox.shell("mkfifo pipe; TDCC_PROFILE=pipe ./a.out").status, 127);
}

#[test]
fn a_short_write_leaves_the_profile_whole() {
    let sandbox = with_program();
    // The shell counts in blocks of 512 or 1024 bytes. Either way, each limit falls inside a run.
    for (runs, limit) in [(1, 1), (2, 9)] {
        let limited = format!("ulimit -f {limit}; TDCC_PROFILE=counts ./a.out");
        let outcome = sandbox.shell(&limited);
        sandbox.shell("TDCC_PROFILE=counts ./a.out").success();
        assert_eq!(total(&sandbox), runs + u64::from(outcome.status == 0), "{outcome:?}");
        assert!(runs > 1 || outcome.stderr.contains("cannot write"), "{outcome:?}");
    }
}

#[test]
fn runs_at_the_same_time_add_up() {
    let sandbox = with_program();
    sandbox.shell("for run in $(seq 40); do TDCC_PROFILE=counts ./a.out & done; wait").success();
    assert_eq!(total(&sandbox), 40);
}

#[test]
fn a_cut_is_reported_and_later_runs_still_count() {
    let sandbox = with_program();
    sandbox.shell("export TDCC_PROFILE=counts; ./a.out; ./a.out").success();
    let ours = sandbox.read("counts");
    let released = std::fs::read(crate::support::repo("tests/released/0.1.0/profile")).unwrap();
    for (whole, length) in
        [(&ours, 30), (&ours, 4000), (&ours, 4100), (&ours, 8191), (&released, 700)]
    {
        sandbox.write("counts", &whole[..length]);
        assert!(sandbox.tdcc(&["profile", "counts"]).failure().contains("cut short"), "{length}");
        sandbox.shell("TDCC_PROFILE=counts ./a.out").success();
        let outcome = sandbox.tdcc(&["profile", "--json", "counts"]);
        let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        // A run that lost only the last zeros of its mark is whole again.
        let runs = 1 + u64::from(length > 4096) + u64::from(length == 8191);
        assert_eq!(report["total"], runs, "{length}");
        assert_eq!(outcome.stderr.contains("cut short"), length != 8191, "{length}");
    }
}
